package script

import (
	"bytes"
	"container/list"
)

// SHALength is the length of a script's name.
const SHALength = 40

const (
	// maxEvictable is how many scripts from EVAL are kept, as in Redis.
	maxEvictable = 500
	// maxCacheSize bounds the loaded scripts, and apart from them the evictable ones.
	maxCacheSize = 64 << 20
	// scriptOverhead is about what the smallest compiled script takes.
	scriptOverhead = 1 << 10
)

const errCacheFull Error = "ERR the loaded scripts would pass 64 MB; SCRIPT FLUSH makes room"

// Cache holds compiled scripts. The zero value is empty and ready to use. It is
// for one goroutine at a time.
type Cache struct {
	bySHA    map[string]*Script
	bySource map[string]*Script // a map's hash costs far less than SHA1

	evictable                 list.List // most recently used first
	evictableSize, loadedSize int
}

// Contains reports whether Find would find a script, and does not count as a use.
func (c *Cache) Contains(sha []byte) bool { return c.lookUp(sha) != nil }

// Find returns the script of that name in any letter case, or nil.
func (c *Cache) Find(sha []byte) *Script {
	s := c.lookUp(sha)
	if s != nil {
		c.touch(s)
	}
	return s
}

// Peek returns the script with that source, and leaves the cache as it is.
func (c *Cache) Peek(source []byte) (*Script, error) {
	if s := c.bySource[string(source)]; s != nil {
		return s, nil
	}
	return compile(source)
}

// Compile returns the script with that source, and keeps it until more recently
// used ones push it out.
func (c *Cache) Compile(source []byte) (*Script, error) {
	if s := c.bySource[string(source)]; s != nil {
		c.touch(s)
		return s, nil
	}
	s, err := compile(source)
	if err != nil {
		return nil, err
	}
	for n := c.evictable.Len(); n >= maxEvictable || n > 0 && c.evictableSize+cost(s) > maxCacheSize; n-- {
		oldest, _ := c.evictable.Back().Value.(*Script)
		c.unlist(oldest)
		delete(c.bySHA, oldest.sha)
		delete(c.bySource, oldest.source)
	}
	c.add(s)
	s.recency = c.evictable.PushFront(s)
	c.evictableSize += cost(s)
	return s, nil
}

// Load returns the script with that source, and keeps it for good.
func (c *Cache) Load(source []byte) (s *Script, err error) {
	switch s = c.bySource[string(source)]; {
	case s == nil:
		if s, err = compile(source); err != nil {
			return nil, err
		}
	case s.recency == nil:
		return s, nil
	}
	if c.loadedSize+cost(s) > maxCacheSize {
		return nil, errCacheFull
	}
	if s.recency != nil {
		c.unlist(s)
	}
	c.add(s)
	c.loadedSize += cost(s)
	return s, nil
}

func cost(s *Script) int { return len(s.source) + scriptOverhead }

func (c *Cache) lookUp(sha []byte) *Script {
	if s := c.bySHA[string(sha)]; s != nil || len(sha) != SHALength {
		return s
	}
	return c.bySHA[string(bytes.ToLower(sha))]
}

func (c *Cache) add(s *Script) {
	if c.bySHA == nil {
		c.bySHA, c.bySource = map[string]*Script{}, map[string]*Script{}
	}
	c.bySHA[s.sha], c.bySource[s.source] = s, s
}

func (c *Cache) touch(s *Script) {
	if s.recency != nil {
		c.evictable.MoveToFront(s.recency)
	}
}

func (c *Cache) unlist(s *Script) {
	c.evictable.Remove(s.recency)
	s.recency = nil
	c.evictableSize -= cost(s)
}
