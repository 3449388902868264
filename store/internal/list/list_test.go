package list

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func check(t *testing.T, l *List, want [][]byte) {
	t.Helper()
	v := View{Full: l}
	if got := slices.Collect(v.All); !slices.EqualFunc(got, want, bytes.Equal) {
		t.Fatalf("%d elements differ from the model's %d", len(got), len(want))
	}
	held := len(l.spare)
	for i, n := range l.nodes.slots {
		held += len(n.buffer) // so a vacant slot must hold nothing
		if i >= l.nodes.start && i < l.nodes.start+l.nodes.len && (n.count == 0 || len(n.run().skip(Back, n.count)) > 0) {
			t.Fatalf("a node of %d bytes counts %d elements", n.used(), n.count)
		}
	}
	if held != l.bytes {
		t.Fatalf("%d bytes are held and %d counted", held, l.bytes)
	}
}

func TestListAgainstModel(t *testing.T) {
	for seed, sizes := range [][]int{{0, 1, 3}, {5, 127, 128, 300}, {40, 900, 2100}, {2, 700, 5000, 8190, 16384}} {
		r := rand.New(rand.NewPCG(uint64(seed), 1))
		l, model := new(List), [][]byte{}
		frozen, frozenModel := l.Clone(), model
		for step := range 4000 {
			element := bytes.Repeat([]byte{byte(r.IntN(9) * 31)}, sizes[r.IntN(len(sizes))])
			at, i := End(r.IntN(2)), r.IntN(len(model)+1)
			inward := func(n int) int { return []int{n, len(model) - 1 - n}[at] }
			switch op := r.IntN(10 + step/1000%2*10); {
			case op < 5:
				for range 1 + r.IntN(8)/(1+seed*3) {
					l.Push(at, element)
					model = slices.Insert(model, int(at)*len(model), element)
				}
			case op < 7:
				l.Insert(i, element)
				model = slices.Insert(model, i, element)
			case op < 9 && i < len(model):
				l.Replace(i, element)
				model[i] = element
			case op%2 == 0:
				n := min(r.IntN(4), len(model))
				l.Discard(at, n)
				model = [][][]byte{model[n:], model[:len(model)-n]}[at]
			default:
				limit, want := []int{1, 1, 2, 3, 20}[r.IntN(5)], 0
				for n := 0; n < len(model) && want < limit; n++ {
					if p := inward(n); bytes.Equal(model[p], element) {
						model = slices.Delete(model, p, p+1)
						n, want = n-1, want+1
					}
				}
				if got := l.Remove(at, element, limit); got != want {
					t.Fatalf("removed %d, want %d", got, want)
				}
			}
			if v := (View{Full: l}); i < len(model) {
				end := min(i+r.IntN(40), len(model))
				got := slices.Collect(func(yield func([]byte) bool) { v.Walk(Back, i, end, yield) })
				if slices.Reverse(got); !slices.EqualFunc(got, model[i:end], bytes.Equal) ||
					!bytes.Equal(v.At(i), model[i]) || !bytes.Equal(v.Peek(at), model[inward(0)]) {
					t.Fatalf("seed %d, step %d: wrong elements from %d", seed, step, i)
				}
			}
			if step%100 == 0 {
				check(t, l, model)
				check(t, frozen, frozenModel)
				if frozen, frozenModel = l.Clone(), slices.Clone(model); r.IntN(2) == 0 {
					l, frozen = frozen, l
				}
			}
		}
	}
}

func TestMemoryFollowsTheElements(t *testing.T) {
	for _, size := range []int{3, 100, 1000, 3000, 5000, 100_000} {
		l, n := new(List), 4_000_000/(size+2)/20*20
		common, rare := make([]byte, size), bytes.Repeat([]byte{1}, size)
		expect := func(when string, share float64, fixed int) {
			t.Helper()
			if most := int(float64(l.Len()*sizeInRun(common))*share) + fixed; l.Size() > most {
				t.Errorf("%d elements of %d bytes take %d bytes %s, want at most %d", l.Len(), size, l.Size(), when, most)
			}
		}
		for i := range n {
			if i%20 == 0 {
				l.Push(Front, rare)
			} else {
				l.Push(Front, common)
			}
		}
		expect("after pushes", 1.12, nodeBytes)
		l.Remove(Back, common, n)
		expect("after removals", 1.25, 2*nodeBytes)
		l.Discard(Front, l.Len()-1)
		expect("at the end", 4, 512)
	}
}

func TestALongQueueFlowsWithoutBuffersBeingMade(t *testing.T) {
	l, element := new(List), make([]byte, 100)
	for range 10_000 {
		l.Push(Front, element)
	}
	if n := testing.AllocsPerRun(20, func() {
		for range 1000 {
			l.Push(Front, element)
			l.Discard(Back, 1)
		}
	}); n > 0 {
		t.Errorf("%v allocations for 1,000 elements", n)
	}
}

func BenchmarkQueue(b *testing.B) {
	l, element := new(List), []byte("xxx")
	for range 100_000 {
		l.Push(Front, element)
	}
	for b.Loop() {
		l.Push(Front, element)
		l.Discard(Back, 1)
	}
}

func TestAHugeElementStaysPutWhileItsNeighboursChange(t *testing.T) {
	huge, small := make([]byte, 1<<20+1), []byte("job")
	for _, at := range []End{Front, Back} {
		l := new(List)
		l.Push(at, huge)
		address := &View{Full: l}.At(0)[0]
		for _, end := range []End{Front, Back, Front} {
			l.Push(end, small)
			l.Discard(end, 1)
		}
		l.Push(Front, small)
		l.Push(Back, small)
		l.Insert(1, small)
		l.Insert(3, small)
		l.Replace(1, nil)
		l.Remove(Front, small, 3)
		check(t, l, [][]byte{{}, huge})
		if &(View{Full: l}).At(1)[0] != address {
			t.Errorf("an element pushed at end %d was copied", at)
		}
	}
}
