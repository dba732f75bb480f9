package yescrypt

import (
	"math/bits"

	"github.com/powhash/powhash/internal/engine"
)

// stepsPerLook is how often a kernel looks at Stop: every 100 microseconds or so.
const stepsPerLook = 32

// zeros is the other row of a step that has none. It is on the heap, where it is
// aligned for vectors.
var zeros = new([2 * maxR]cell)

// smix takes the chains, in lockstep, from what begin leaves to what end needs.
func (k *kernel) smix(stop engine.Stop, chains []chain) error {
	if err := k.fillBoxes(stop, chains); err != nil {
		return err
	}
	if k.Version == Version10 {
		k.grow(chains)
	}
	for i := range chains {
		chains[i].table = chains[i].v
	}
	if err := build(stop, chains, 2*k.R, func() { k.mix(chains, 2*k.R, false) }); err != nil {
		return err
	}
	return k.revisit(stop, chains)
}

// mix makes one call of assembly. Its stack check lets the goroutine yield.
//
//go:noinline
func (k *kernel) mix(chains []chain, cells int, save bool) {
	k.mixes(k.Version)[len(chains)-1](&chains[0], cells*cellBytes, save)
}

// fillBoxes builds the S-boxes from the first two cells of the state, which move on with it.
func (k *kernel) fillBoxes(stop engine.Stop, chains []chain) error {
	for i := range chains {
		c := &chains[i]
		c.table = c.boxes
		copy(c.boxes, c.v[:2])
	}
	rounds := 8
	if k.Version == Version10 {
		rounds = 2
	}
	err := build(stop, chains, 2, func() {
		for i := range chains {
			k.fill(&chains[i], rounds)
		}
	})
	box, _ := k.Version.boxCells()
	for i := range chains {
		c := &chains[i]
		copy(c.v, c.boxes[len(c.boxes)-2:])
		c.s0, c.s1, c.s2, c.w = &c.boxes[0], &c.boxes[box], &c.boxes[2*box], 0
	}
	return err
}

// grow extends the state from two cells to a row.
func (k *kernel) grow(chains []chain) {
	for at := 2; at < 2*k.R; at += 2 {
		for i := range chains {
			c := &chains[i]
			c.in, c.other, c.out = &c.v[at-2], &zeros[0], &c.v[at]
		}
		k.mix(chains, 2, false)
	}
}

// build computes each row of the chains' tables from the one before it and an
// earlier one, which that row picks from a window of the latest.
func build(stop engine.Stop, chains []chain, cells int, step func()) error {
	for row := range len(chains[0].table)/cells - 1 {
		if row%stepsPerLook == 0 {
			if err := stop.Err(); err != nil {
				return err
			}
		}
		window, next := 1<<bits.Len(uint(row/2)), (row+1)*cells
		for i := range chains {
			c := &chains[i]
			c.in, c.other, c.out = &c.table[row*cells], &zeros[0], &c.table[next]
			if row >= 2 {
				c.other = &c.table[(row-window+c.table[next-1].pick(window))*cells]
			}
		}
		step()
	}
	return nil
}

// revisit mixes the state with rows of v that it picks, and writes them back.
func (k *kernel) revisit(stop engine.Stop, chains []chain) error {
	cells := 2 * k.R
	steps, saves := k.revisits()
	for step := range steps {
		if step%stepsPerLook == 0 {
			if err := stop.Err(); err != nil {
				return err
			}
		}
		for i := range chains {
			c := &chains[i]
			c.in, c.other = c.out, &c.v[c.v[len(c.v)-1].pick(k.N)*cells]
		}
		k.mix(chains, cells, step < saves)
	}
	return nil
}

// revisits returns the steps of the second loop, and how many of them write back.
func (p Params) revisits() (steps, saves int) {
	third := (p.N + 2) / 3
	steps = (third + 1) &^ 1
	if p.Version == Version10 {
		return steps, steps
	}
	return steps, third &^ 1
}

// pick returns the cell's first word modulo n, a power of two.
func (c *cell) pick(n int) int { return int(c[0]) & (n - 1) }
