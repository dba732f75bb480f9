package custom

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
)

// Params describes a hash function. Only Name and Sum are needed for a coin whose
// header is laid out like Bitcoin's.
//
// Scan and Kernel make a search faster, and Sum stays the judge: it recomputes every
// solution, and New compares them with it. Either needs a KnownHeader.
type Params struct {
	// Name is printable text, of up to 64 bytes.
	Name string

	// Sum hashes a header of HeaderSize bytes. It must be safe for concurrent use, and
	// must not keep or change the header. It is not interrupted, and a panic becomes
	// the call's error. Most coins' raw digests are for [powhash.DigestFromLE].
	Sum func(header []byte) powhash.Digest

	// A HeaderSize of 0 is 80, and with 80 a NonceAt of 0 is 76: Bitcoin's layout. With
	// any other size, up to 65536, NonceAt is taken as it stands, 0 included. The nonce
	// is little-endian, and NonceBits is 32 or 64; 0 is 32.
	HeaderSize, NonceAt, NonceBits int

	// Diff1 is the target that pools mean by difficulty 1. Zero is Bitcoin's.
	Diff1 powhash.Target

	// If there is a KnownHeader, such as a real block's, New fails unless Sum gives
	// KnownDigest for it. Without one, nothing checks Sum.
	KnownHeader []byte
	KnownDigest powhash.Digest

	// Precompute returns the job, which Scan and Kernel get in place of a header: a midstate,
	// say. The header's nonce is zero. Every job has the same length, of up to 16384 words;
	// another length, or a panic, becomes the call's error. It must be safe for concurrent
	// use, and not change a job that it has returned.
	//
	// If it is nil, the job is that header, in little-endian words, padded with zeros.
	Precompute func(header []byte) (job []uint32)

	// Scan sets top[i] to the 32 most significant bits of the digest of nonce first+i, for
	// a top of any length. It must be safe for concurrent use, and not change the job or keep
	// top. It is not interrupted, and a panic becomes the call's error. It adds the backend
	// "scan". A wrong Scan fails New, even with a zero Config.
	Scan func(job []uint32, first uint64, top []uint32)

	// Kernel is one source of up to 1 MiB, in the C that OpenCL 1.2 and CUDA share. With it,
	// a Config may name a Device. It defines
	//
	//	FUNCTION void pow_hash(JOB u32 *job, u64 nonce, u32 digest[8])
	//
	// where digest starts as zeros, and digest[7] is the most significant word. It may use
	// u32, u64, u32x4, make_u32x4, FUNCTION, CONSTANT, JOB, rotl32, rotr32, rotl64, swap32,
	// mulhi32, clz32, popcount32 and PTX. FUNCTION begins every function, CONSTANT declares a
	// table outside any function, JOB marks a pointer into the job, and PTX is the compute
	// capability, such as 90, whose inline PTX the compiler takes, or 0. The library's other
	// names begin with powhash_.
	//
	// A Kernel is trusted code, like Sum. Nothing confines it: it can hang the card, and on
	// a CPU's OpenCL it runs inside your process. Never take one from a pool or a peer.
	// A hash is not cut into launches, so one that takes milliseconds delays a cancellation.
	Kernel string
}

const (
	maxName       = 64
	maxHeaderSize = 1 << 16
	maxKernel     = 1 << 20
)

func (p Params) withDefaults() Params {
	p.HeaderSize = cmp.Or(p.HeaderSize, engine.BitcoinHeader.Size)
	if p.HeaderSize == engine.BitcoinHeader.Size {
		p.NonceAt = cmp.Or(p.NonceAt, engine.BitcoinHeader.NonceAt)
	}
	p.NonceBits = cmp.Or(p.NonceBits, 32)
	p.Diff1 = cmp.Or(p.Diff1, powhash.Target{4: 0xff, 5: 0xff})
	return p
}

func (p Params) check() error {
	unprintable := func(r rune) bool { return !unicode.IsPrint(r) || r == utf8.RuneError }
	switch {
	case p.Name == "" || len(p.Name) > maxName || strings.ContainsFunc(p.Name, unprintable):
		return fmt.Errorf("custom: Name must be 1 to %d bytes of printable text, not %.80q", maxName, p.Name)
	case p.Sum == nil:
		return errors.New("custom: there is no Sum")
	case p.NonceBits != 32 && p.NonceBits != 64:
		return fmt.Errorf("custom: NonceBits is %d, but must be 32 or 64", p.NonceBits)
	case p.HeaderSize < 0 || p.HeaderSize > maxHeaderSize:
		return fmt.Errorf("custom: HeaderSize is %d, but the range is 0 to %d", p.HeaderSize, maxHeaderSize)
	case p.NonceAt < 0 || p.NonceAt > p.HeaderSize-p.NonceBits/8:
		return fmt.Errorf("custom: a nonce of %d bits at NonceAt %d does not fit a HeaderSize of %d", p.NonceBits, p.NonceAt, p.HeaderSize)
	case len(p.KnownHeader) == 0 && p.KnownDigest != powhash.Digest{}:
		return errors.New("custom: there is a KnownDigest, but no KnownHeader")
	case len(p.KnownHeader) != 0 && len(p.KnownHeader) != p.HeaderSize:
		return fmt.Errorf("custom: KnownHeader has %d bytes, but HeaderSize is %d", len(p.KnownHeader), p.HeaderSize)
	case len(p.KnownHeader) == 0 && (p.Scan != nil || p.Kernel != ""):
		return errors.New("custom: a Scan or a Kernel needs a KnownHeader and its KnownDigest, such as a real block's")
	case len(p.Kernel) > maxKernel:
		return fmt.Errorf("custom: Kernel has %d bytes, but the most is %d", len(p.Kernel), maxKernel)
	case strings.Contains(p.Kernel, "\x00"):
		return errors.New("custom: Kernel has a zero byte; it must be source text, in UTF-8 and not UTF-16")
	case p.Kernel != "" && !strings.Contains(p.Kernel, "pow_hash"):
		return fmt.Errorf("custom: Kernel must be source text that defines pow_hash, not %.40q", p.Kernel)
	}
	return nil
}
