package progpow

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"sync"

	"golang.org/x/sys/cpu"

	"github.com/powhash/powhash/internal/cachefile"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/epoch"
	"github.com/powhash/powhash/internal/keccak"
	"github.com/powhash/powhash/internal/mem"
)

// cachePasses is one to fill the rows, and three to stir them.
const cachePasses = 4

// A row is 64 bytes of the light cache, or an item of the dataset.
type row [rowWords]uint32

// A divisor takes remainders by two multiplications, exactly for all of 32 bits.
// See Lemire, Kaser and Kurz, "Faster remainder by direct computation".
type divisor struct {
	reciprocal uint64
	n          uint32
}

func newDivisor(n uint32) divisor { return divisor{math.MaxUint64/uint64(n) + 1, n} }

func (d divisor) mod(x uint32) uint32 {
	remainder, _ := bits.Mul64(d.reciprocal*uint64(x), uint64(d.n))
	return uint32(remainder)
}

// A cacheKey is all that a light cache depends on. Most variants agree on it.
type cacheKey struct {
	seedEpoch uint64
	rows      uint32
}

// String is the key of its file, which holds words as this machine does.
func (k cacheKey) String() string {
	return fmt.Sprintf("progpow light cache of seed epoch %d, %d rows, big-endian %t", k.seedEpoch, k.rows, cpu.IsBigEndian)
}

// A lightCache is what dataset items are computed from.
type lightCache struct {
	rows   []row
	count  divisor
	key    cacheKey
	region mem.Region
	saved  sync.Map // a *sync.Once for each cachefile.Dir
}

// caches are those of every Hasher in the process.
var caches epoch.Shared[cacheKey, *lightCache]

// newCache reads a light cache from dir, or else builds it.
func newCache(ctx context.Context, key cacheKey, dir cachefile.Dir, b builder, meter *epoch.Meter) (*lightCache, error) {
	region, err := mem.Map(int64(key.rows) * rowSize)
	if err != nil {
		return nil, err
	}
	c := &lightCache{rows: mem.View[row](region.Bytes), count: newDivisor(key.rows), key: key, region: region}
	if dir.Read(key.String(), func(int64) []byte { return region.Bytes }) {
		c.saving(dir).Do(func() {})
		return c, nil
	}
	meter.Total.Store(cachePasses * uint64(key.rows))
	if err := b.fillCache(ctx, c.rows, epochSeed(key.seedEpoch), meter); err != nil {
		c.Free()
		return nil, err
	}
	return c, nil
}

func (c *lightCache) saving(dir cachefile.Dir) *sync.Once {
	once, _ := c.saved.LoadOrStore(dir, new(sync.Once))
	return once.(*sync.Once)
}

// save returns when the cache has been written to dir, by this call or another.
func (c *lightCache) save(dir cachefile.Dir) {
	c.saving(dir).Do(func() { dir.Write(c.key.String(), c.region.Bytes) })
}

// Free implements [epoch.Data].
func (c *lightCache) Free() { c.region.Free() }

// pair returns two words as Keccak takes them.
func (r *row) pair(i int) uint64 { return uint64(r[2*i]) | uint64(r[2*i+1])<<32 }

func (r *row) setPair(i int, pair uint64) { r[2*i], r[2*i+1] = uint32(pair), uint32(pair>>32) }

// rowPadding follows a row to make a block of Keccak-512.
const rowPadding = keccak.PadFirst | keccak.PadLast<<56

// fillCache is one chain of Keccak-512, so each digest stays in the state as the
// start of the next message. The row to stir in is known a step ahead.
func (k *kernel) fillCache(stop engine.Stop, cache []row, seed [32]byte, meter *epoch.Meter) error {
	const run = 256 // rows between looks at stop
	count := newDivisor(uint32(len(cache)))
	var s keccak.State
	for i := range len(seed) / 8 {
		s[i] = binary.LittleEndian.Uint64(seed[8*i:])
	}
	s[4], s[8] = keccak.PadFirst, keccak.PadLast<<56

	for pass := range cachePasses {
		for from := 0; from < len(cache); from += run {
			to := min(from+run, len(cache))
			for i := from; i < to; i++ {
				if pass > 0 {
					other := &cache[count.mod(cache[i][0])]
					for t := range rowWords / 2 {
						s[t] ^= other.pair(t)
					}
					prefetchRow(&cache[count.mod(cache[min(i+2, len(cache)-1)][0])])
				}
				k.keccak.Permute(&s)
				for t := range rowWords / 2 {
					cache[i].setPair(t, s[t])
				}
				s[8] = rowPadding
				clear(s[9:])
			}
			meter.Done.Add(uint64(to - from))
			if err := stop.Err(); err != nil {
				return err
			}
		}
	}
	return nil
}
