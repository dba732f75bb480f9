package progpow

import (
	"encoding/binary"
	"hash"
	"math/bits"

	"golang.org/x/crypto/sha3"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/epoch"
	"github.com/powhash/powhash/internal/keccak"
)

// A refKernel follows the specification, and is never tuned. It always works
// from the light cache.
type refKernel struct {
	*variant
	routine routine
	k512    hash.Hash
	buffer  [rowSize]byte
}

func newRefKernel(v *variant) *refKernel {
	return &refKernel{variant: v, k512: sha3.NewLegacyKeccak512()}
}

func epochSeed(number uint64) (seed [32]byte) {
	k256 := sha3.NewLegacyKeccak256()
	for range number {
		k256.Reset()
		k256.Write(seed[:])
		k256.Sum(seed[:0])
	}
	return seed
}

func (ref *refKernel) hashBytes(b []byte) (digest row) {
	ref.k512.Reset()
	ref.k512.Write(b)
	ref.k512.Sum(ref.buffer[:0])
	for i := range digest {
		digest[i] = binary.LittleEndian.Uint32(ref.buffer[4*i:])
	}
	return digest
}

func (ref *refKernel) hashRow(r row) row {
	for i, word := range r {
		binary.LittleEndian.PutUint32(ref.buffer[4*i:], word)
	}
	return ref.hashBytes(ref.buffer[:])
}

func (ref *refKernel) fillCache(stop engine.Stop, cache []row, seed [32]byte, meter *epoch.Meter) error {
	n := uint32(len(cache))
	for pass := range cachePasses {
		for i := range n {
			switch {
			case pass == 0 && i == 0:
				cache[0] = ref.hashBytes(seed[:])
			case pass == 0:
				cache[i] = ref.hashRow(cache[i-1])
			default:
				sum := cache[(i+n-1)%n]
				for t, word := range cache[cache[i][0]%n] {
					sum[t] ^= word
				}
				cache[i] = ref.hashRow(sum)
			}
			meter.Done.Add(1)
			if err := stop.Err(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (ref *refKernel) item(cache []row, i uint32) row {
	n := uint32(len(cache))
	m := cache[i%n]
	m[0] ^= i
	m = ref.hashRow(m)
	for j := range uint32(ref.Parents) {
		parent := &cache[fnv1(i^j, m[j%rowWords])%n]
		for t := range m {
			m[t] = fnv1(m[t], parent[t])
		}
	}
	return ref.hashRow(m)
}

func (ref *refKernel) items(stop engine.Stop, cache *lightCache, first uint32, out []row) error {
	for i := range out {
		if err := stop.Err(); err != nil {
			return err
		}
		out[i] = ref.item(cache.rows, first+uint32(i))
	}
	return nil
}

// Hash implements [engine.Kernel].
func (ref *refKernel) Hash(stop engine.Stop, b engine.Batch) (err error) {
	for i, w := range b.Work {
		if b.Out[i], err = ref.hash(stop, dataOf(b.Epoch), w); err != nil {
			return err
		}
	}
	return nil
}

func (ref *refKernel) hash(stop engine.Stop, data *epochData, w powhash.Work) (powhash.Result, error) {
	opened := refPermute(ref.opening(w.Header))

	var regs [lanes][maxRegisters]uint32
	s0, s1 := ref.seed(opened)
	for l := range uint32(lanes) {
		random := newKISS99(s0, s1, l, l)
		for i := range ref.Registers {
			regs[l][i] = random.draw()
		}
	}

	ref.routine.generate(ref.variant, w.Height)
	for r := range rounds {
		var entry [entryItems]row
		x := regs[r%lanes][0] % data.entries.n
		if err := ref.items(stop, data.cache, entryItems*x, entry[:]); err != nil {
			return powhash.Result{}, err
		}
		for l := range lanes {
			at := laneWords * ((l ^ r) % lanes)
			refRun(ref.routine.steps(), &regs[l], data.table, entry[at/rowWords][at%rowWords:])
		}
	}

	mix := words{fnvBasis, fnvBasis, fnvBasis, fnvBasis, fnvBasis, fnvBasis, fnvBasis, fnvBasis}
	for l := range lanes {
		folded := uint32(fnvBasis)
		for _, reg := range regs[l][:ref.Registers] {
			folded = fnv1a(folded, reg)
		}
		mix[l%8] = fnv1a(mix[l%8], folded)
	}
	return result(refPermute(ref.closing(w.Header, opened, mix)), mix), nil
}

// refRun runs the program on one lane.
func refRun(steps []step, regs *[maxRegisters]uint32, t *table, dataset []uint32) {
	for _, s := range steps {
		var x uint32
		switch s.op {
		case opCache:
			x = t[regs[s.a]%tableWords]
		case opDataset:
			x = dataset[s.a]
		default:
			x = refMath(s.op, regs[s.a], regs[s.b])
		}
		regs[s.dst] = refMerge(s, regs[s.dst], x)
	}
}

func refMath(op op, a, b uint32) uint32 {
	switch op {
	case opAdd:
		return a + b
	case opMul:
		return a * b
	case opMulHi:
		return uint32(uint64(a) * uint64(b) >> 32)
	case opMin:
		return min(a, b)
	case opRotl:
		return bits.RotateLeft32(a, int(b%32))
	case opRotr:
		return bits.RotateLeft32(a, -int(b%32))
	case opAnd:
		return a & b
	case opOr:
		return a | b
	case opXor:
		return a ^ b
	case opClz:
		return uint32(bits.LeadingZeros32(a) + bits.LeadingZeros32(b))
	}
	return uint32(bits.OnesCount32(a) + bits.OnesCount32(b))
}

func refMerge(s step, d, x uint32) uint32 {
	switch s.merge {
	case mergeMulAdd:
		return d*33 + x
	case mergeXorMul:
		return (d ^ x) * 33
	case mergeRotlXor:
		return bits.RotateLeft32(d, int(s.rot)) ^ x
	}
	return bits.RotateLeft32(d, -int(s.rot)) ^ x
}

// refPermute returns the start of Keccak-f[800] of a, by the steps of FIPS 202.
func refPermute(a state) words {
	for _, constant := range keccak.RoundConstants[:22] {
		var parity [5]uint32
		for i, word := range a {
			parity[i%5] ^= word
		}
		for i := range a {
			a[i] ^= parity[(i+4)%5] ^ bits.RotateLeft32(parity[(i+1)%5], 1)
		}
		b := state{a[0]}
		for t, x, y := 0, 1, 0; t < 24; t, x, y = t+1, y, (2*x+3*y)%5 {
			b[y+5*((2*x+3*y)%5)] = bits.RotateLeft32(a[x+5*y], (t+1)*(t+2)/2%32)
		}
		for i := range a {
			row := b[i-i%5:]
			a[i] = b[i] ^ row[(i+2)%5]&^row[(i+1)%5]
		}
		a[0] ^= uint32(constant)
	}
	return words(a[:])
}
