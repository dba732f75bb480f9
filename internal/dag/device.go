package dag

import (
	"encoding/binary"
	"errors"
	"fmt"
	"sync"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/epoch"
	"github.com/powhash/powhash/internal/gpu"
	"github.com/powhash/powhash/internal/mem"
)

// maxParts bounds the buffers of a dataset. It is generous, since OpenCL promises that one
// buffer can hold a quarter of the memory.
const maxParts = 16

// A DeviceDataset is the one epoch that a device holds. Its entries are their items
// end to end, in as many parts as the device's largest buffer needs.
type DeviceDataset struct {
	gpu.Table
	Entries uint32      // zero if there is no dataset
	Head    *gpu.Buffer // Epoch.Head, if the Spec has one

	spec   *Spec
	card   *gpu.Card
	number uint64
	build  deviceBuild

	// allocating is held while the buffers change, and guards held.
	allocating sync.Mutex
	held       int64 // the bytes of the buffers
}

// NewDeviceDataset compiles the kernels that build datasets. It holds none until Load.
func (s *Spec) NewDeviceDataset(card *gpu.Card) (*DeviceDataset, error) {
	d := &DeviceDataset{spec: s, card: card}
	return d, d.prepareBuilds()
}

// PartsOf returns how many parts an epoch's dataset will have.
func (d *DeviceDataset) PartsOf(number uint64) int {
	_, entries := d.spec.Counts(number)
	return int(gpu.Groups(int64(entries), max(d.card.MaxAlloc/d.spec.entrySize(), 1)))
}

func (d *DeviceDataset) headSize() int64 { return int64(d.spec.HeadItems) * RowSize }

// Admit is [engine.Planner.Admit]. It checks the largest epoch of the range against the memory
// that the device would have without its current dataset.
func (d *DeviceDataset) Admit(lo, hi uint64) error {
	largest, err := d.spec.largestEpoch(lo, hi)
	if err != nil {
		return err
	}
	cache, dataset := d.spec.bounds(largest)
	if max(cache, gpu.Groups(dataset, maxParts)) > d.card.MaxAlloc {
		needed, allowed := mem.Shortfall(cache, d.card.MaxAlloc)
		return fmt.Errorf("%w: %s needs a cache of %v and a dataset of %v on %q, which allows %v in one piece",
			powhash.ErrMemory, d.card.Setup.Spec.Name, needed, mem.Size(dataset), d.card.Setup.Device.Name, allowed)
	}
	need := cache + dataset + d.headSize()

	d.allocating.Lock()
	defer d.allocating.Unlock()
	if d.Entries > 0 && d.number == largest {
		return nil
	}
	free, err := d.card.FreeMemory()
	if err == nil && need > free+d.held {
		return d.card.Shortage(need, free+d.held)
	}
	return err
}

func (s *Spec) largestEpoch(lo, hi uint64) (largest uint64, err error) {
	var size uint64
	for number, err := range epoch.Between(s, lo, hi) {
		if err != nil {
			return 0, err
		}
		if grown := s.Schedule.SizeEpoch(number); grown >= size {
			largest, size = number, grown
		}
	}
	return largest, nil
}

// Load makes d the dataset of e. After a fault, suspect is set and the dataset is built
// anew, since checking samples cannot show that all of it is sound.
func (d *DeviceDataset) Load(s *gpu.Stream, e *Epoch, suspect bool) {
	if suspect || d.Entries == 0 || d.number != e.Number {
		s.Fail(d.replace(e))
	}
	b := &d.build
	if b.cache == nil || s.Err() != nil {
		return
	}
	if b.done == 0 {
		head, _ := binary.Append(nil, binary.LittleEndian, e.Head)
		s.Upload(d.Head, 0, head)
		s.Upload(b.cache, 0, e.cache.region.Bytes)
	}
	d.buildEntries(s, e)
	d.checkSamples(s, e)
	switch err := s.Wait(); {
	case err == nil:
		d.freeCache(e)
		d.report()
	case !errors.Is(err, s.Context().Err()):
		b.done = 0 // launches that were enqueued may not have run
	}
}

// replace frees before it allocates, for a device that has memory for only one dataset.
func (d *DeviceDataset) replace(e *Epoch) (err error) {
	d.allocating.Lock()
	defer d.allocating.Unlock()
	d.free()
	cacheSize := int64(len(e.cache.region.Bytes))
	d.Table, err = d.card.AllocTable(int64(e.Entries.n), d.spec.entrySize())
	if err == nil {
		d.build.cache, err = d.card.Alloc(cacheSize)
	}
	if err == nil && d.headSize() > 0 {
		d.Head, err = d.card.Alloc(d.headSize())
	}
	if err != nil {
		d.free()
		return err
	}
	d.number, d.Entries = e.Number, e.Entries.n
	d.held = int64(d.Entries)*d.spec.entrySize() + cacheSize + d.headSize()
	return nil
}

func (d *DeviceDataset) freeCache(e *Epoch) {
	d.allocating.Lock()
	defer d.allocating.Unlock()
	d.build.cache.Free()
	d.build.cache = nil
	d.held -= int64(len(e.cache.region.Bytes))
}

func (d *DeviceDataset) free() {
	d.Free()
	d.Head.Free()
	d.build.cache.Free()
	d.Table, d.Head, d.Entries, d.held = gpu.Table{}, nil, 0, 0
	d.build.cache, d.build.done = nil, 0
}
