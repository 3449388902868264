package stream

import (
	"bytes"
	"slices"
	"unsafe"
)

const pointerSize = int(unsafe.Sizeof(uintptr(0)))

// Group is a consumer group.
type Group struct {
	Name        []byte
	LastID      ID
	EntriesRead int64

	stream    *Stream
	pending   table[delivery]
	consumers []*Consumer // in order of name
	numbered  []*Consumer // deliveries name their consumers by number, so as to hold no pointer
	free      []int       // the numbers that are unused
	held      int         // the bytes of the consumers
}

// Consumer is a member of a group.
type Consumer struct {
	Name         []byte
	Seen, Active int64

	number  int
	pending table[struct{}]
}

// Pending is an entry that has been delivered and not acknowledged.
type Pending struct {
	ID                    ID
	Consumer              *Consumer
	Delivered, Deliveries int64
}

type delivery struct {
	time, count int64
	consumer    int
}

// Groups returns the groups in order of name. The slice must not be changed.
func (s *Stream) Groups() []*Group { return s.groups }

// Group returns a group, or nil.
func (s *Stream) Group(name []byte) *Group {
	if i, ok := s.findGroup(name); ok {
		return s.groups[i]
	}
	return nil
}

// EnsureGroup returns a group, which it creates if need be.
func (s *Stream) EnsureGroup(name []byte) *Group {
	i, ok := s.findGroup(name)
	if !ok {
		g := &Group{Name: slices.Clip(bytes.Clone(name)), stream: s}
		s.groups = slices.Insert(s.groups, i, g)
		s.held += g.size()
	}
	return s.groups[i]
}

// RemoveGroup removes a group, if it is there.
func (s *Stream) RemoveGroup(name []byte) {
	if i, ok := s.findGroup(name); ok {
		s.held -= s.groups[i].size()
		s.groups = without(s.groups, i)
	}
}

func (s *Stream) findGroup(name []byte) (int, bool) {
	return slices.BinarySearchFunc(s.groups, name, func(g *Group, name []byte) int { return bytes.Compare(g.Name, name) })
}

func (g *Group) size() int {
	lists := cap(g.consumers) + cap(g.numbered) + cap(g.free)
	return int(unsafe.Sizeof(*g)) + len(g.Name) + g.pending.size() + lists*pointerSize + g.held
}

// account is deferred by each edit, with the size before it.
func (g *Group) account(before int) { g.stream.held += g.size() - before }

func (g *Group) clone(s *Stream) *Group {
	c := &Group{
		Name: g.Name, LastID: g.LastID, EntriesRead: g.EntriesRead, stream: s, pending: g.pending.clone(),
		consumers: make([]*Consumer, len(g.consumers)), numbered: make([]*Consumer, len(g.numbered)), free: slices.Clone(g.free),
	}
	for i, original := range g.consumers {
		twin := *original
		twin.pending = original.pending.clone()
		c.consumers[i], c.numbered[twin.number] = &twin, &twin
		c.held += twin.size()
	}
	return c
}

// Len returns the number of pending entries.
func (g *Group) Len() int { return g.pending.len }

// Consumers returns the consumers in order of name. The slice must not be changed.
func (g *Group) Consumers() []*Consumer { return g.consumers }

// Consumer returns a consumer, or nil.
func (g *Group) Consumer(name []byte) *Consumer {
	if i, ok := g.findConsumer(name); ok {
		return g.consumers[i]
	}
	return nil
}

// EnsureConsumer returns a consumer, which it creates if need be.
func (g *Group) EnsureConsumer(name []byte) *Consumer {
	i, ok := g.findConsumer(name)
	if ok {
		return g.consumers[i]
	}
	defer g.account(g.size())
	c := &Consumer{Name: slices.Clip(bytes.Clone(name)), number: len(g.numbered)}
	if last := len(g.free) - 1; last >= 0 {
		c.number = g.free[last]
		g.numbered[c.number], g.free = c, without(g.free, last)
	} else {
		g.numbered = append(g.numbered, c)
	}
	g.consumers = slices.Insert(g.consumers, i, c)
	g.held += c.size()
	return c
}

// RemoveConsumer removes a consumer, if it is there, with its pending entries.
func (g *Group) RemoveConsumer(name []byte) {
	i, ok := g.findConsumer(name)
	if !ok {
		return
	}
	defer g.account(g.size())
	c := g.consumers[i]
	if c.Len() == g.Len() {
		g.pending = table[delivery]{}
	} else {
		for it := range c.pending.ascend(place{}) {
			p, _ := g.pending.find(it.id)
			g.pending.remove(p)
		}
	}
	g.held -= c.size()
	if g.consumers = without(g.consumers, i); len(g.consumers) == 0 {
		g.numbered, g.free = nil, nil
	} else {
		g.numbered[c.number], g.free = nil, append(g.free, c.number)
	}
}

func (g *Group) findConsumer(name []byte) (int, bool) {
	return slices.BinarySearchFunc(g.consumers, name, func(c *Consumer, name []byte) int { return bytes.Compare(c.Name, name) })
}

// Has reports whether an entry is pending.
func (g *Group) Has(id ID) bool {
	_, found := g.pending.find(id)
	return found
}

// Put makes an entry pending, or changes it. The consumer must be the group's.
func (g *Group) Put(entry Pending) {
	defer g.account(g.size())
	c, d := entry.Consumer, delivery{entry.Delivered, entry.Deliveries, entry.Consumer.number}
	if p, found := g.pending.find(entry.ID); found {
		it := g.pending.edit(p)
		previous := g.numbered[it.value.consumer]
		if it.value = d; previous == c {
			return
		}
		g.release(previous, entry.ID)
	} else {
		g.pending.insert(p, entry.ID, d)
	}
	g.held -= c.size()
	p, _ := c.pending.find(entry.ID)
	c.pending.insert(p, entry.ID, struct{}{})
	g.held += c.size()
}

// Ack makes an entry cease to be pending, if it is.
func (g *Group) Ack(id ID) {
	defer g.account(g.size())
	if p, found := g.pending.find(id); found {
		g.release(g.numbered[g.pending.at(p).value.consumer], id)
		g.pending.remove(p)
	}
}

func (g *Group) release(c *Consumer, id ID) {
	g.held -= c.size()
	p, _ := c.pending.find(id)
	c.pending.remove(p)
	g.held += c.size()
}

// Ascend yields the pending entries from an ID on: those of a consumer, or with nil all.
func (g *Group) Ascend(c *Consumer, from ID, yield func(Pending) bool) {
	if c == nil {
		p, _ := g.pending.find(from)
		for it := range g.pending.ascend(p) {
			if !yield(g.describe(it)) {
				return
			}
		}
		return
	}
	p, _ := c.pending.find(from)
	for it := range c.pending.ascend(p) {
		if p, _ := g.pending.find(it.id); !yield(g.describe(g.pending.at(p))) {
			return
		}
	}
}

// Newest returns the ID of the last pending entry, or zero.
func (g *Group) Newest() ID {
	if g.Len() == 0 {
		return ID{}
	}
	return g.pending.at(g.pending.last()).id
}

func (g *Group) describe(it *item[delivery]) Pending {
	return Pending{it.id, g.numbered[it.value.consumer], it.value.time, it.value.count}
}

// Len returns the number of the consumer's pending entries.
func (c *Consumer) Len() int { return c.pending.len }

func (c *Consumer) size() int { return int(unsafe.Sizeof(*c)) + len(c.Name) + c.pending.size() }
