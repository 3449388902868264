package list

// Insert puts a copy of an element before element i.
func (l *List) Insert(i int, element []byte) {
	switch i {
	case 0:
		l.Push(Front, element)
	case l.len:
		l.Push(Back, element)
	default:
		l.splice(i, 0, element)
	}
}

// Replace overwrites element i.
func (l *List) Replace(i int, element []byte) { l.splice(i, 1, element) }

// Remove removes up to limit elements that equal target, those nearest to an
// end first, and returns how many.
func (l *List) Remove(from End, target []byte, limit int) (removed int) {
	nearest, farthest := -1, -1
	for passed := 0; passed < l.nodes.len && removed < limit; passed++ {
		i := l.nodes.index(from, passed)
		n := &l.nodes.all()[i]
		found := n.run().count(from, target, limit-removed)
		if found == 0 {
			continue
		}
		if target = n.apart(target); !l.owns(n) {
			l.rewrite(n)
		}
		n.extend(from, -n.run().remove(from, target, found))
		n.count -= found
		removed += found
		if farthest = i; nearest < 0 {
			nearest = i
		}
	}
	if removed > 0 {
		l.len -= removed
		l.merge(min(nearest, farthest), max(nearest, farthest)+1)
	}
	return removed
}

// splice puts an element in the place of none or one, at position i.
func (l *List) splice(i, replaced int, element []byte) {
	at, i := l.locate(i)
	n, size := &l.nodes.all()[at], sizeInRun(element)
	start := n.head + n.run().offset(i, n.count)
	end := n.tail - len(run(n.buffer[start:n.tail]).skip(Front, replaced))
	growth := size - (end - start)
	element = n.apart(element)
	l.len += 1 - replaced
	if l.owns(n) && max(n.room(Front), n.room(Back)) >= growth {
		if n.room(Back) >= growth {
			copy(n.buffer[end+growth:], n.buffer[end:n.tail])
			n.tail += growth
		} else {
			copy(n.buffer[n.head-growth:], n.buffer[n.head:start])
			n.head, start = n.head-growth, start-growth
		}
		run(n.buffer[start : start+size]).fill(element)
		if n.count += 1 - replaced; growth < 0 {
			l.merge(at, at+1)
		}
		return
	}
	old, middle := *n, l.newNode(size, 1)
	middle.tail = size
	middle.run().fill(element)
	if end == old.head { // the node stays whole
		l.nodes.replace(at, at, middle)
		l.merge(at, at+1)
		return
	}
	before := l.join([]node{{buffer: old.buffer, head: old.head, tail: start, count: i}})
	after := l.join([]node{{buffer: old.buffer, head: end, tail: old.tail, count: old.count - i - replaced}})
	l.release(&old)
	l.nodes.replace(at, at+1, before, middle, after)
	l.merge(at, at+3)
}

// merge follows an edit of the nodes from i up to j. Among them and their two
// neighbours it joins those that fit in one node, and drops the empty.
func (l *List) merge(i, j int) {
	i, j = max(i-1, 0), min(j+1, l.nodes.len)
	rest := l.nodes.all()[i:j]
	kept := 0
	for len(rest) > 0 {
		n, size := 1, rest[0].used()
		for ; n < len(rest) && size+rest[n].used() <= nodeBytes; n++ {
			size += rest[n].used()
		}
		merged := rest[0]
		if n > 1 || size == 0 || size < len(merged.buffer)/2 {
			merged = l.join(rest[:n])
			for g := range rest[:n] {
				l.release(&rest[g])
			}
		}
		if rest = rest[n:]; size > 0 {
			l.nodes.all()[i+kept] = merged
			kept++
		}
	}
	l.nodes.replace(i+kept, j)
}
