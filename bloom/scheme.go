package bloom

// A Scheme is a way to hash items, and to size and grow a filter. A filter keeps its scheme
// for life: its items cannot be listed, so they cannot be hashed again.
type Scheme uint8

const (
	// SchemePosy is this package's own scheme, and the default. It is the faster one, and
	// keeps its error rate at every size. RedisBloom cannot read it.
	SchemePosy Scheme = iota

	// SchemeRedisBloom gives the answers that RedisBloom gives, false positives included,
	// so a filter can move between the two. Small layers miss their error rate.
	SchemeRedisBloom
)
