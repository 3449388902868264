package store

import "github.com/posydb/posy/bloom"

type filterObject struct{ *bloom.Filter }

func (f filterObject) Size() int { return int(f.Filter.Size()) }

// Filter is a handle on a key that holds a Bloom filter, or is missing.
type Filter struct{ Key }

// FilterInfo describes a filter. See the methods of [bloom.Filter].
type FilterInfo struct {
	Len, Capacity, Size int64
	Layers, Expansion   int
}

// Filter opens a Bloom filter.
func (tx *Tx) Filter(name []byte) (f Filter, err error) {
	err = f.openAs(tx, name, TypeFilter)
	return f, err
}

// Reserve creates the filter unless it exists, and reports whether it did. If
// the options have no seed, the store chooses one.
func (f *Filter) Reserve(options bloom.Options) (created bool, err error) {
	if f.filter() != nil {
		return false, nil
	}
	if options.Seed == 0 {
		options.Seed = f.shard.random.Uint64()
	}
	filter, err := bloom.New(options)
	if err != nil {
		return false, err
	}
	f.put(bloomFilter, nil, filterObject{filter})
	return true, nil
}

// Add adds an item as [bloom.Filter.Add] does. A missing filter is first created
// with the default options.
func (f *Filter) Add(item []byte) (added bool, err error) {
	if _, err := f.Reserve(bloom.Options{}); err != nil {
		return false, err
	}
	filter := f.filter()
	before := filter.Size()
	if added, err = filter.Add(item); added {
		f.edited(int(filter.Size() - before))
	}
	return added, err
}

// SetMaxSize changes the size in bytes beyond which the filter refuses to grow.
func (f *Filter) SetMaxSize(size int64) {
	if filter := f.filter(); filter != nil {
		filter.SetMaxSize(size)
	}
}

// Contains reports whether item may have been added.
func (f *Filter) Contains(item []byte) bool {
	filter := f.filter()
	return filter != nil && filter.Contains(item)
}

// ContainsEach appends the answer of Contains for each item to dst, and is
// faster than asking one by one.
func (f *Filter) ContainsEach(dst []bool, items [][]byte) []bool {
	if filter := f.filter(); filter != nil {
		return filter.ContainsEach(dst, items)
	}
	return append(dst, make([]bool, len(items))...)
}

// Info describes the filter. It is all zero if the key is missing.
func (f *Filter) Info() FilterInfo {
	filter := f.filter()
	if filter == nil {
		return FilterInfo{}
	}
	return FilterInfo{filter.Len(), filter.Capacity(), filter.Size(), filter.Layers(), filter.Expansion()}
}

func (f *Filter) filter() *bloom.Filter {
	if f.currentAs(TypeFilter) == 0 {
		return nil
	}
	return f.object().(filterObject).Filter
}
