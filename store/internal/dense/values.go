package dense

// Replace is Set for a b that may point into the column.
func (c *Column) Replace(i int, b []byte) {
	if len(b) > maxInline || len(b) == len(c.At(i)) {
		c.Set(i, b)
		return
	}
	var outside [maxInline]byte // Set shifts the page under b
	c.put(i, append(outside[:0], b...), nil)
}

// PrefetchAt takes the steps towards string p.ID alongside those that another
// column, with the same numbers, has just taken.
func (c *Column) PrefetchAt(p *Probe) {
	switch p.Step {
	case ProbeSteps - 1:
		c.prefetchPage(p.ID)
	case ProbeSteps:
		c.prefetchItem(p.ID)
	}
}
