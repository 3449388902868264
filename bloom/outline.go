package bloom

import (
	"fmt"
	"math"
)

// maxHashes is above what the smallest float64 rate needs in the last possible layer.
const maxHashes = 1200

// An outline is a stored filter whose fields have been checked, and whose bits have not been
// allocated.
type outline struct {
	filter Filter // without layers
	layers []layerHeader

	// Totals over the layers.
	count    int64
	capacity int64
	bitBytes int64
}

func newOutline(expansion, layers uint32) (*outline, error) {
	switch {
	case expansion > maxExpansion:
		return nil, fmt.Errorf("invalid expansion %d", expansion)
	case layers == 0, layers > maxLayers, layers > 1 && expansion == 0:
		return nil, fmt.Errorf("invalid number of layers %d", layers)
	}
	return &outline{filter: Filter{expansion: int(expansion)}}, nil
}

func (o *outline) add(h layerHeader) error {
	switch {
	case h.Words == 0, h.Words > maxLayerWords, h.Layout == uint32(blocked) && h.Words%blockWords != 0:
		return fmt.Errorf("invalid number of words %d", h.Words)
	case h.Hashes == 0, h.Hashes > maxHashes, h.Layout == uint32(blocked) && h.Hashes != blockWords:
		return fmt.Errorf("invalid number of hashes %d", h.Hashes)
	case h.Capacity <= 0, h.Capacity > math.MaxInt64-o.capacity:
		return fmt.Errorf("invalid capacity %d", h.Capacity)
	case h.Count < 0, h.Count > h.Capacity:
		return fmt.Errorf("invalid count %d", h.Count)
	}
	o.layers = append(o.layers, h)
	o.count += h.Count
	o.capacity += h.Capacity
	o.bitBytes += int64(h.Words) * wordBytes
	return nil
}

// size returns what [Filter.Size] will be.
func (o *outline) size() int64 {
	return o.filter.Size() + int64(len(o.layers))*layerOverhead + o.bitBytes
}

// build allocates the filter, with every bit clear.
func (o *outline) build() *Filter {
	f := o.filter
	for _, h := range o.layers {
		l := newLayer(shape{layout: layout(h.Layout), hashes: int(h.Hashes), words: int(h.Words)}, h.Capacity)
		l.count = h.Count
		f.push(l)
	}
	return &f
}
