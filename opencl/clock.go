package opencl

import "time"

// measureTick returns the nanoseconds in a unit of the device's clock. OpenCL says that a unit
// is 1 ns, but on Apple silicon it is 125/3. So measureTick times a pause by the device's
// clock and by the host's, and returns 1 unless they differ too much for noise.
func (c *context) measureTick() float64 {
	const pause, noise = 4 * time.Millisecond, 8
	allocated, err := c.Alloc(1)
	if err != nil {
		return 1
	}
	b := allocated.(*buffer)
	defer b.Close()

	first := b.clockAtTouch()
	start := time.Now()
	time.Sleep(pause)
	paused := time.Since(start)
	ticks := b.clockAtTouch() - first
	if ticks <= 0 || noise*ticks > paused.Nanoseconds() {
		return 1
	}
	return float64(time.Since(start)) / float64(ticks)
}

// clockAtTouch writes to the buffer, and returns the device's timestamp for the end of that
// write, or zero if there is none.
func (b *buffer) clockAtTouch() int64 {
	var event uintptr
	if b.touch(&event) != 0 {
		return 0
	}
	defer cl.ReleaseEvent(event)
	return value[int64](cl.ProfilingInfo, event, profilingCommandEnd)
}
