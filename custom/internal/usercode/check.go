package usercode

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
)

// unset is what CheckScan puts in top beforehand.
const unset = 0xa55a3cc3

// onHeader adds to an error the input that caused it, which the user has never seen.
func onHeader(err error, header []byte) error {
	return fmt.Errorf("%w\nIt was being checked with the header %s", err, headerText(header))
}

// CheckSum compares Sum with the known answer, if there is one.
func (c *Code) CheckSum() error {
	if len(c.Known.Header) == 0 {
		return nil
	}
	got, err := c.Digest(slices.Clone(c.Known.Header))
	if err != nil || got == c.Known.Digest {
		return err
	}
	text := fmt.Sprintf("custom: the Sum of %s gives %v for KnownHeader, but KnownDigest is %v", c.Layout.Name, got, c.Known.Digest)
	if got.LE() == c.Known.Digest.BE() {
		text += "; the bytes are reversed, so one of them needs DigestFromLE and DigestFromBE exchanged"
	}
	return reworded{text, nil}
}

// CheckSpread refuses a hash whose top 32 bits never vary, since a search filters nonces by
// those alone. It comes after the comparison of function, which is Scan or Kernel, with Sum:
// an author who is hunting a mistake may have made a digest of an intermediate value.
func (c *Code) CheckSpread(function string, answers []engine.Answer) error {
	top := engine.Top32(c.Known.Digest.BE())
	if slices.ContainsFunc(answers, func(a engine.Answer) bool { return engine.Top32(a.Digest.BE()) != top }) {
		return nil
	}
	return fmt.Errorf("custom: the %s of %s agrees with Sum, but a search reads only a digest's top 32 bits, and those are always %08x; "+
		"put a digest of under 256 bits in the most significant words, and do the same with the target", function, c.Layout.Name, top)
}

// CheckScan compares Scan with Sum.
func (c *Code) CheckScan(ctx context.Context, runs []Run) error {
	for _, run := range runs {
		if err := ctx.Err(); err != nil {
			return err
		}
		top, err := c.scanOnce(run[0].Header, len(run))
		if err != nil {
			return onHeader(err, run[0].Header)
		}
		for i, want := range run {
			if top[i] != engine.Top32(want.Digest.BE()) {
				return c.WrongTop(want, top[i])
			}
		}
	}
	return nil
}

// scanOnce scans from the header's own nonce.
func (c *Code) scanOnce(header []byte, length int) ([]uint32, error) {
	job, err := c.Job(header)
	if err != nil {
		return nil, err
	}
	lent, top := slices.Clone(job), slices.Repeat([]uint32{unset}, length)
	if err := c.Tops(lent, c.Layout.Nonce(header), top); err != nil {
		return nil, err
	}
	if !slices.Equal(lent, job) {
		return nil, fmt.Errorf("custom: the Scan of %s changed its job, which later calls need; it must work on a copy", c.Layout.Name)
	}
	return top, nil
}

// WrongTop is the error for a nonce at which Scan disagrees with Sum.
func (c *Code) WrongTop(want engine.Answer, top uint32) error {
	again := func(header []byte) (powhash.Digest, error) {
		top, err := c.scanOnce(header, 1)
		if err != nil {
			return powhash.Digest{}, err
		}
		return fromTop(top[0]), nil
	}
	m := mismatch{Code: c, want: want, got: fromTop(top), again: again, topOnly: true}
	return fmt.Errorf("custom: the Scan of %s disagrees with Sum\n%v", c.Layout.Name, m)
}

func fromTop(top uint32) powhash.Digest {
	var b [32]byte
	binary.BigEndian.PutUint32(b[:], top)
	return powhash.DigestFromBE(b)
}

// CheckKernel compares what a device's hashBatch gives with Sum.
func (c *Code) CheckKernel(d powhash.Device, answers []engine.Answer, hashBatch func([]powhash.Work, []powhash.Result) error) error {
	work, out := make([]powhash.Work, len(answers)), make([]powhash.Result, len(answers))
	for i, a := range answers {
		work[i] = a.Work
	}
	if err := hashBatch(work, out); err != nil {
		return err
	}
	again := func(header []byte) (powhash.Digest, error) {
		var one [1]powhash.Result
		err := hashBatch([]powhash.Work{{Header: header}}, one[:])
		return one[0].Digest, err
	}
	for i, want := range answers {
		if out[i].Digest != want.Digest {
			return c.wrongOn(d, "", mismatch{Code: c, want: want, got: out[i].Digest, again: again}.String())
		}
	}
	return nil
}

// WrongSearch is the error for a Kernel that is right in a batch, and wrong in a search.
func (c *Code) WrongSearch(d powhash.Device, want engine.Answer) error {
	return c.wrongOn(d, " in a search, though not in a batch", c.describe(want)+line("guess", undefinedBehaviour))
}

// wrongOn returns the error for a Kernel that is wrong on a device. It is ErrUnavailable, like
// a built-in kernel's failed self-test.
func (c *Code) wrongOn(d powhash.Device, when, details string) error {
	text := fmt.Sprintf("custom: the Kernel of %s disagrees with Sum on %q through %s%s\n%s", c.Layout.Name, d.Name, d.Backend, when, details)
	return reworded{text, powhash.ErrUnavailable}
}
