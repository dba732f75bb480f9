package yescrypt

import (
	"cmp"
	"errors"
	"fmt"
)

// A Version selects yescrypt 0.5 or yespower 1.0.
type Version int

// The versions, numbered as in Openwall's library and in miners' options.
const (
	Version05 Version = 5  // yescrypt 0.5
	Version10 Version = 10 // yespower 1.0
)

// Params is what tells one coin's function from another's. A hash in flight
// takes 128 × N × R bytes.
type Params struct {
	Version Version
	N       int // the blocks in the array V: a power of two, from 1024 to 524288
	R       int // the size of a block, in units of 128 bytes: from 8 to 32

	// Pers is the personalization, of up to 512 bytes. Version05 needs either
	// it or PersIsHeader, because programs disagree on what having none means.
	Pers string

	// PersIsHeader uses each header, nonce included, in place of Pers.
	PersIsHeader bool

	// Sapling also admits headers of 112 bytes, which Koto has from block version 5
	// on. Their nonce stays at offset 76.
	Sapling bool

	// HeaderSize is the bytes of a header, from 80 to 256. The nonce stays at offset 76.
	// Zero means 80, which [Algorithm.Params] reports as zero. With Sapling it must be zero.
	HeaderSize int
}

const (
	minN, maxN = 1024, 512 * 1024
	minR, maxR = 8, 32
	maxPers    = 512

	usualHeaderSize, maxHeaderSize = 80, 256
	saplingHeaderSize              = 112
	nonceAt                        = 76
)

func (p Params) check() error {
	switch {
	case p.Version != Version05 && p.Version != Version10:
		return fmt.Errorf("yescrypt: the version is %d, but must be Version05 or Version10", p.Version)
	case p.N < minN || p.N > maxN || p.N&(p.N-1) != 0:
		return fmt.Errorf("yescrypt: N is %d, but must be a power of two from %d to %d", p.N, minN, maxN)
	case p.R < minR || p.R > maxR:
		return fmt.Errorf("yescrypt: R is %d, but the range is %d to %d", p.R, minR, maxR)
	case len(p.Pers) > maxPers:
		return fmt.Errorf("yescrypt: Pers has %d bytes, but the limit is %d", len(p.Pers), maxPers)
	case p.Pers != "" && p.PersIsHeader:
		return errors.New("yescrypt: give Pers or PersIsHeader, not both")
	case p.Pers == "" && !p.PersIsHeader && p.Version == Version05:
		return errors.New("yescrypt: Version05 needs Pers or PersIsHeader; miners that are given no personalization use the header")
	case p.headerSize() < usualHeaderSize || p.headerSize() > maxHeaderSize:
		return fmt.Errorf("yescrypt: HeaderSize is %d, but the range is %d to %d", p.HeaderSize, usualHeaderSize, maxHeaderSize)
	case p.HeaderSize != 0 && p.Sapling:
		return errors.New("yescrypt: give HeaderSize or Sapling, not both")
	}
	return nil
}

func (p Params) headerSize() int { return cmp.Or(p.HeaderSize, usualHeaderSize) }

// canonical gives one spelling to parameters that mean the same.
func (p Params) canonical() Params {
	if p.HeaderSize == usualHeaderSize {
		p.HeaderSize = 0
	}
	return p
}

// describe returns a name for parameters that match no preset.
func (p Params) describe() string {
	family, pers, headers := "yescrypt", fmt.Sprintf("%q", p.Pers), ""
	if p.Version == Version10 {
		family = "yespower"
	}
	if p.PersIsHeader {
		pers = "header"
	}
	if p.Sapling {
		headers = ",sapling"
	}
	if p.HeaderSize != 0 {
		headers = fmt.Sprintf(",size=%d", p.HeaderSize)
	}
	return fmt.Sprintf("%s(N=%d,r=%d,pers=%s%s)", family, p.N, p.R, pers, headers)
}
