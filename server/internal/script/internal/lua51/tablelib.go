package lua51

import lua "github.com/yuin/gopher-lua"

func tableFunctions() functions {
	return functions{
		"concat":   tableConcat,
		"foreach":  tableForEach,
		"foreachi": tableForEachItem,
		"getn":     func(l *lua.LState) int { return push(l, lua.LNumber(checkTable(l).Len())) },
		"insert":   tableInsert,
		"maxn":     tableMaxN,
		"remove":   tableRemove,
		"setn":     tableSetN,
		"sort":     tableSort,
	}
}

func tableConcat(l *lua.LState) int {
	separator, t := optString(l, 2, ""), checkTable(l)
	first, last := optInt(l, 3, 1), optInt(l, 4, t.Len())
	parts := make([]string, 0, max(min(last-first+1, t.Len()), 0))
	for i := first; i <= last; i++ {
		part, ok := ToString(Index(t, i))
		if !ok {
			Errorf(l, "invalid value (%s) at index %d in table for 'concat'", Index(t, i).Type(), i)
		}
		parts = append(parts, part)
	}
	return push(l, join(l, parts, separator))
}

func tableForEach(l *lua.LState) int {
	t, fn := Contents(checkTable(l)), checkFunction(l, 2)
	for key, value := range Entries(t, lua.LNil) {
		if result := call(l, fn, key, value); result != lua.LNil {
			return push(l, result)
		}
	}
	return 0
}

func tableForEachItem(l *lua.LState) int {
	t, fn := checkTable(l), checkFunction(l, 2)
	for i := range t.Len() {
		if result := call(l, fn, lua.LNumber(i+1), t.RawGetInt(i+1)); result != lua.LNil {
			return push(l, result)
		}
	}
	return 0
}

func tableInsert(l *lua.LState) int {
	t := checkTable(l)
	end := t.Len() + 1
	position := end
	switch l.GetTop() {
	case 2:
	case 3:
		position = checkInt(l, 2)
	default:
		Errorf(l, "wrong number of arguments to 'insert'")
	}
	checkWritable(t)
	for i := end; i > position; i-- {
		if i < 1 {
			CheckInterrupt(l)
		}
		setIndex(l, t, i, Index(t, i-1))
	}
	setIndex(l, t, position, l.Get(-1))
	return 0
}

func tableMaxN(l *lua.LState) int {
	var greatest lua.LNumber
	for key := range Entries(checkTable(l), lua.LNil) {
		if n, ok := key.(lua.LNumber); ok {
			greatest = max(greatest, n)
		}
	}
	return push(l, greatest)
}

func tableRemove(l *lua.LState) int {
	t := checkTable(l)
	length := t.Len()
	position := optInt(l, 2, length)
	if position < 1 || position > length {
		return 0
	}
	return push(l, t.Remove(position))
}

func tableSetN(l *lua.LState) int {
	checkTable(l)
	Errorf(l, "'setn' is obsolete")
	return 0
}

func tableSort(l *lua.LState) int {
	s := sorter{l: l, t: checkTable(l)}
	if l.Get(2) != lua.LNil {
		s.order = checkFunction(l, 2)
	}
	s.sort(1, s.t.Len())
	return 0
}

// sorter is a median-of-three quicksort. It is not stable, and leaves equal
// items in the order that Redis does, which a ranking with ties shows.
type sorter struct {
	l     *lua.LState
	t     *lua.LTable
	order *lua.LFunction
}

func (s sorter) less(a, b lua.LValue) bool {
	if s.order != nil {
		return lua.LVAsBool(call(s.l, s.order, a, b))
	}
	CheckInterrupt(s.l)
	return s.l.LessThan(a, b)
}

func (s sorter) swap(i, j int) {
	a, b := s.t.RawGetInt(i), s.t.RawGetInt(j)
	s.t.RawSetInt(i, b)
	s.t.RawSetInt(j, a)
}

// arrange puts two items in order, and reports whether that moved them.
func (s sorter) arrange(i, j int) bool {
	reversed := s.less(s.t.RawGetInt(j), s.t.RawGetInt(i))
	if reversed {
		s.swap(i, j)
	}
	return reversed
}

func (s sorter) sort(low, high int) {
	for low < high {
		if s.arrange(low, high); high-low == 1 {
			return
		}
		middle := (low + high) / 2
		if !s.arrange(low, middle) {
			s.arrange(middle, high)
		}
		if high-low == 2 {
			return
		}
		// Recursing into the smaller part bounds the depth.
		if split := s.partition(low, middle, high); split-low < high-split {
			s.sort(low, split-1)
			low = split + 1
		} else {
			s.sort(split+1, high)
			high = split - 1
		}
	}
}

// partition returns the final place of the middle item.
func (s sorter) partition(low, middle, high int) int {
	pivot := s.t.RawGetInt(middle)
	s.swap(middle, high-1)
	for i, j := low+1, high-2; ; i, j = i+1, j-1 {
		for ; s.less(s.t.RawGetInt(i), pivot); i++ {
			s.check(i <= high)
		}
		for ; s.less(pivot, s.t.RawGetInt(j)); j-- {
			s.check(j >= low)
		}
		if j < i {
			s.swap(high-1, i)
			return i
		}
		s.swap(i, j)
	}
}

func (s sorter) check(inRange bool) {
	if !inRange {
		Errorf(s.l, "invalid order function for sorting")
	}
}
