package dag

import (
	"context"
	"encoding/binary"
	"fmt"
	"sync"

	"golang.org/x/sys/cpu"

	"github.com/powhash/powhash/internal/cachefile"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/epoch"
	"github.com/powhash/powhash/internal/keccak"
	"github.com/powhash/powhash/internal/mem"
)

// cachePasses counts the passes over a light cache: one that fills the rows, and three of RandMemoHash.
const cachePasses = 4

// A cacheKey is all that a light cache depends on. Many algorithms have the same keys, and so
// share their caches.
type cacheKey struct {
	seedEpoch uint64
	rows      uint32
}

// String is the key of its file, which holds words in this machine's byte order.
// The text is part of the file format, whichever family reads it.
func (k cacheKey) String() string {
	return fmt.Sprintf("progpow light cache of seed epoch %d, %d rows, big-endian %t", k.seedEpoch, k.rows, cpu.IsBigEndian)
}

// A lightCache is what dataset items are computed from.
type lightCache struct {
	rows   []Row
	count  Divisor
	key    cacheKey
	region mem.Region
	saved  sync.Map // for each cachefile.Dir, a func() error that writes the cache there once
}

// caches are those of every Hasher in the process.
var caches epoch.Shared[cacheKey, *lightCache]

// CacheCount returns how many light caches the process holds or is building.
func CacheCount() int { return caches.Len() }

// newCache reads a light cache from dir, or else builds it.
func newCache(ctx context.Context, key cacheKey, dir cachefile.Dir, b builder, progress *epoch.Progress) (*lightCache, error) {
	region, err := mem.MapWithinLimit(int64(key.rows) * RowSize)
	if err != nil {
		return nil, err
	}
	c := &lightCache{rows: mem.View[Row](region.Bytes), count: newDivisor(key.rows), key: key, region: region}
	if dir.Read(key.String(), func(int64) []byte { return region.Bytes }) {
		c.saved.Store(dir, func() error { return nil }) // it need not be written again
		return c, nil
	}
	progress.Total.Store(cachePasses * uint64(key.rows))
	if err := b.fillCache(yielding(ctx), c.rows, Seed(key.seedEpoch), progress); err != nil {
		c.Free()
		return nil, err
	}
	return c, nil
}

// save returns when the cache has been written to dir, by this call or another.
func (c *lightCache) save(dir cachefile.Dir) error {
	write := sync.OnceValue(func() error { return dir.Write(c.key.String(), c.region.Bytes) })
	first, _ := c.saved.LoadOrStore(dir, write)
	return first.(func() error)()
}

// Free implements [epoch.Data].
func (c *lightCache) Free() { c.region.Free() }

// pair returns words 2i and 2i+1 as one word of Keccak's state.
func (r *Row) pair(i int) uint64 { return uint64(r[2*i]) | uint64(r[2*i+1])<<32 }

func (r *Row) setPair(i int, pair uint64) { r[2*i], r[2*i+1] = uint32(pair), uint32(pair>>32) }

// rowPadding follows a row to make a block of Keccak-512.
const rowPadding = keccak.PadFirst | keccak.PadLast<<56

// fillCache is one chain of Keccak-512, so each digest stays in the state as the start of the
// next message. The row that RandMemoHash xors in is known two steps early, and is prefetched.
func (m *Mixer) fillCache(stop engine.Stop, cache []Row, seed [32]byte, progress *epoch.Progress) error {
	const run = 256 // rows between checks of stop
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
					other := &cache[count.Mod(cache[i][0])]
					for t := range RowWords / 2 {
						s[t] ^= other.pair(t)
					}
					prefetchRow(&cache[count.Mod(cache[min(i+2, len(cache)-1)][0])])
				}
				m.isa.Keccak.Permute(&s)
				for t := range RowWords / 2 {
					cache[i].setPair(t, s[t])
				}
				s[8] = rowPadding
				clear(s[9:])
			}
			progress.Done.Add(uint64(to - from))
			if err := stop.Err(); err != nil {
				return err
			}
		}
	}
	return nil
}
