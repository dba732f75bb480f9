package gpu

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/driver"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/mem"
)

// reserve is device memory that a Program may not have. Streams' buffers and
// later modules need it.
const reserve = 32 << 20

// A Device is an open device, and all that was made on it. It is safe for
// concurrent use.
type Device struct {
	driver.Props
	Setup engine.Setup

	context driver.Context
	mu      sync.Mutex
	owned   []io.Closer
}

func newDevice(c driver.Context, setup engine.Setup) *Device {
	return &Device{Props: c.Props(), Setup: setup, context: c}
}

func (d *Device) own(c io.Closer) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.owned = append(d.owned, c)
}

// release closes c early. If that fails, so will the device's next call.
func (d *Device) release(c io.Closer) {
	d.mu.Lock()
	i := slices.Index(d.owned, c)
	if i >= 0 {
		d.owned = slices.Delete(d.owned, i, i+1)
	}
	d.mu.Unlock()
	if i >= 0 {
		_ = c.Close()
	}
}

func (d *Device) close() (err error) {
	for _, c := range slices.Backward(d.owned) {
		err = errors.Join(err, c.Close())
	}
	d.owned = nil
	return errors.Join(err, d.context.Close())
}

// FreeMemory returns how many more bytes Alloc and AllocTable may be asked for.
func (d *Device) FreeMemory() (int64, error) {
	free, err := d.context.FreeMemory()
	return max(free-reserve, 0), err
}

// Shortage is the error for needing more memory than the device has.
func (d *Device) Shortage(need, free int64) error {
	return fmt.Errorf("%w: %s needs %v on %q, which has %v free",
		powhash.ErrMemory, d.Setup.Spec.Name, mem.Size(need), d.Setup.Device.Name, mem.Size(free))
}

func (d *Device) checkRoom(size int64) error {
	free, err := d.FreeMemory()
	if err == nil && size > free {
		return d.Shortage(size, free)
	}
	return err
}

// A Buffer is memory on a device. It starts out holding anything.
type Buffer struct {
	device *Device
	memory driver.Buffer
	size   int64
}

// Alloc returns a buffer of at most MaxAlloc bytes.
func (d *Device) Alloc(size int64) (*Buffer, error) {
	if err := d.checkRoom(size); err != nil {
		return nil, err
	}
	return d.alloc(size)
}

func (d *Device) alloc(size int64) (*Buffer, error) {
	if size > d.MaxAlloc {
		return nil, fmt.Errorf("%w: %s needs %v in one piece on %q, which allows %v",
			powhash.ErrMemory, d.Setup.Spec.Name, mem.Size(size), d.Setup.Device.Name, mem.Size(d.MaxAlloc))
	}
	memory, err := d.context.Alloc(size)
	if err != nil {
		return nil, fmt.Errorf("%w (%v on %q)", err, mem.Size(size), d.Setup.Device.Name)
	}
	d.own(memory)
	return &Buffer{d, memory, size}, nil
}

// Free frees a buffer that no launch is using. A nil buffer is ignored.
func (b *Buffer) Free() {
	if b != nil {
		b.device.release(b.memory)
	}
}

// A Table is rows of one size, in as few buffers as the device allows. Row i is
// row i % RowsPerPart of part i / RowsPerPart.
type Table struct {
	Parts       []*Buffer
	RowsPerPart int64
}

// AllocTable returns a table with at least the given number of rows, in equal parts.
func (d *Device) AllocTable(rows, rowSize int64) (Table, error) {
	parts := Groups(rows, max(d.MaxAlloc/rowSize, 1))
	t := Table{RowsPerPart: Groups(rows, parts)}
	if err := d.checkRoom(parts * t.RowsPerPart * rowSize); err != nil {
		return Table{}, err
	}
	for range parts {
		part, err := d.alloc(t.RowsPerPart * rowSize)
		if err != nil {
			t.Free()
			return Table{}, err
		}
		t.Parts = append(t.Parts, part)
	}
	return t, nil
}

// Free frees a table that no launch is using.
func (t Table) Free() {
	for _, part := range t.Parts {
		part.Free()
	}
}

// Groups returns how many groups of the given size it takes to hold n.
func Groups[T int | int64 | uint64](n, size T) T { return (n + size - 1) / size }
