package zset

const (
	// A full node shares with a neighbor that has up to maxShared entries, and
	// splits only otherwise. Nodes then stay over four fifths full, whatever the
	// order of arrival.
	maxShared = fanout - fanout/8
	// A node with fewer than minEntries merges with a neighbor or borrows from it.
	minEntries = fanout / 3
)

// makeRoom moves some entries out of a full node, into one that is then not full
// either.
func (t *tree) makeRoom(n *node) {
	if n.parent == nil {
		t.raiseRoot()
	} else if sibling := n.emptierSibling(); sibling.len() <= maxShared {
		t.divide(n, sibling, (n.len()+sibling.len())/2)
		return
	}
	if n.parent.isFull() {
		t.makeRoom(n.parent)
	}
	sibling := t.newNode(n.isLeaf())
	n.parent.insertChild(int(n.slot)+1, sibling)
	t.divide(n, sibling, n.len()/2)
	if cap(n.ids) > fanout { // it was the only leaf
		t.nodeBytes -= n.size()
		n.reallocate(fanout)
		t.nodeBytes += n.size()
	}
}

// refill restores the balance after a node has lost an entry.
func (t *tree) refill(n *node) {
	for ; n.parent != nil; n = n.parent {
		if n.len() >= minEntries {
			return
		}
		sibling := n.emptierSibling()
		total := n.len() + sibling.len()
		if total > maxShared {
			t.divide(n, sibling, total/2)
			return
		}
		n, sibling = t.divide(n, sibling, total)
		n.parent.deleteChild(int(sibling.slot))
		t.release(sibling)
	}
	if !n.isLeaf() && n.len() == 1 {
		t.lowerRoot()
	} else if n.len() < cap(n.ids)/4 {
		n.reallocate(cap(n.ids) / 2)
	}
}

// divide leaves keep of two neighbors' entries in the left one, and the rest in
// the right one.
func (t *tree) divide(a, b *node, keep int) (left, right *node) {
	if left, right = a, b; a.slot > b.slot {
		left, right = b, a
	}
	had := left.len()
	left.ids, right.ids = redivide(left.ids, right.ids, keep)
	left.scores, right.scores = redivide(left.scores, right.scores, keep)
	switch {
	case !left.isLeaf():
		left.counts, right.counts = redivide(left.counts, right.counts, keep)
		left.children, right.children = redivide(left.children, right.children, keep)
		left.claimChildren(had)
		right.claimChildren(0)
	case keep > had:
		t.direct(left.ids[had:], left)
	default:
		t.direct(right.ids[:had-keep], right)
	}
	left.describe()
	right.describe()
	return left, right
}

func (t *tree) raiseRoot() {
	old := t.root
	if old.isLeaf() {
		t.directory = new(directory)
		t.enroll(old)
		// The id on its way in has a number too.
		for range old.len() + 1 {
			t.leafOf.Push(old.number)
		}
	}
	t.nodeBytes += old.size()
	t.root = &node{branch: new(branch)}
	t.root.insertChild(0, old)
}

func (t *tree) lowerRoot() {
	t.root = t.root.children[0]
	t.root.parent = nil
	t.nodeBytes -= t.root.size()
	if t.root.isLeaf() {
		t.directory = nil
	}
}

func (d *directory) newNode(leaf bool) *node {
	if n := d.spare; leaf && n != nil {
		d.spare = nil
		d.enroll(n)
		return n
	}
	n := new(node)
	if leaf {
		d.enroll(n)
	} else {
		n.branch = new(branch)
	}
	n.reallocate(fanout)
	d.nodeBytes += n.size()
	return n
}

// release forgets an empty node.
func (d *directory) release(n *node) {
	if n.isLeaf() {
		if last := d.leaves.Pop(); last != n {
			*d.leaves.At(int(n.number)), last.number = last, n.number
			d.direct(last.ids, last)
		}
		if d.spare == nil {
			d.spare, n.parent = n, nil
			return
		}
	}
	d.nodeBytes -= n.size()
}

func (d *directory) enroll(leaf *node) {
	leaf.number = uint32(d.leaves.Len())
	d.leaves.Push(leaf)
}

// direct records that ids are in leaf.
func (d *directory) direct(ids []uint32, leaf *node) {
	for _, id := range ids {
		*d.leafOf.At(int(id)) = leaf.number
	}
}
