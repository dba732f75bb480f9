// Package scrypt is the proofs of work made from scrypt: that of Litecoin and
// Dogecoin, the same with a larger N, and scrypt-jane.
//
// A header is 80 bytes, with its little-endian nonce at offset 76. scrypt-jane
// also takes YACoin's header of 84 bytes, with the nonce at 80. Each hash in
// flight needs 128 N bytes.
//
// Importing the package registers these names with [powhash.Lookup]:
//
//	scrypt         N = 1024
//	scrypt:N       such as scrypt:2048
//	scrypt-jane:F  N = 2^(F+1), where F is what coins call the Nfactor
package scrypt

import (
	"fmt"
	"math/bits"
	"strconv"
	"strings"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/gpu"
)

const (
	litecoinN = 1024
	maxFactor = 30
	maxN      = 2 << maxFactor
)

// Params picks a function of the family. Its r and p are 1, as in every coin.
type Params struct {
	// N is the number of 128-byte entries in a hash's table: a power of two
	// from 2 to 2^31.
	N uint64

	// Jane picks scrypt-jane as YACoin uses it, with Keccak-512 and ChaCha in
	// place of SHA-256 and Salsa20.
	Jane bool
}

// Algorithm is scrypt or scrypt-jane with a fixed N, as a [powhash.Algorithm].
type Algorithm struct {
	algorithm
	params Params
}

type algorithm = engine.Algorithm

var (
	// Litecoin is "scrypt", the proof of work of Litecoin and Dogecoin.
	Litecoin = newAlgorithm(Params{N: litecoinN})

	// Vertcoin is "scrypt:2048", which Vertcoin used below height 208301.
	Vertcoin = newAlgorithm(Params{N: 2048})

	// Verium is "scrypt:1048576". A hash needs 128 MiB.
	Verium = newAlgorithm(Params{N: 1 << 20})

	// YACoin is "scrypt-jane:21", YACoin's proof of work from height 1890000.
	// A hash needs 512 MiB. For earlier blocks, see [YACoinN].
	YACoin = newAlgorithm(Params{N: 2 << 21, Jane: true})
)

func init() { powhash.Register(parse, Litecoin, Vertcoin, Verium, YACoin) }

// Params returns the algorithm's parameters.
func (a *Algorithm) Params() Params { return a.params }

// NewAlgorithm returns the function with the given parameters. It allocates no
// table: a Hasher does, and only within [powhash.Config.MaxMemory].
func NewAlgorithm(p Params) (*Algorithm, error) {
	if p.N < 2 || p.N > maxN || p.N&(p.N-1) != 0 {
		return nil, fmt.Errorf("scrypt: N is %d, but must be a power of two from 2 to %d", p.N, uint64(maxN))
	}
	for _, preset := range []*Algorithm{Litecoin, Vertcoin, Verium, YACoin} {
		if preset.params == p {
			return preset, nil
		}
	}
	return newAlgorithm(p), nil
}

func newAlgorithm(p Params) *Algorithm {
	a := &Algorithm{params: p}
	a.algorithm = engine.NewAlgorithm(a, p.spec())
	return a
}

func (p Params) spec() engine.Spec {
	nonceAt := map[int]int{80: 76}
	if p.Jane {
		nonceAt[84] = 80
	}
	return engine.Spec{
		Name:       p.name(),
		Diff1:      powhash.Target{2: 0xff, 3: 0xff},
		NonceAt:    nonceAt,
		NonceBits:  32,
		Backends:   p.backends(p.usable()),
		SelfTest:   p.genesis,
		OpenDevice: gpu.Opener(p.newProgram),
	}
}

func (p Params) name() string {
	switch {
	case p.Jane:
		return fmt.Sprint("scrypt-jane:", bits.TrailingZeros64(p.N)-1)
	case p.N == litecoinN:
		return "scrypt"
	}
	return fmt.Sprint("scrypt:", p.N)
}

func parse(name string) (powhash.Algorithm, error) {
	family, text, _ := strings.Cut(name, ":")
	number, err := strconv.ParseUint(text, 10, 64)
	switch family {
	case "scrypt":
		if err != nil {
			return nil, fmt.Errorf("scrypt: %.64q needs N after the colon, as in scrypt:2048", name)
		}
		return NewAlgorithm(Params{N: number})
	case "scrypt-jane":
		if err != nil || number > maxFactor {
			return nil, fmt.Errorf("scrypt: %.64q needs an Nfactor from 0 to %d, as in scrypt-jane:14", name, maxFactor)
		}
		return NewAlgorithm(Params{N: 2 << number, Jane: true})
	}
	return nil, nil
}

// genesis is the first block of Litecoin or of YACoin. Their N is small, but
// they go through the kernels that p's N picks.
func (p Params) genesis() engine.Answer {
	known, n := engine.HexAnswer(
		"010000000000000000000000000000000000000000000000000000000000000000000000"+
			"d9ced4ed1130f7b7faad9be25323ffafa33232a17c3edf6cfd97bee6bafbdd97b9aa8e4ef0ff0f1ecd513f7c",
		"0000050c34a64b415b6b15b37f2216634b5b1669cb9a2e38d76f7213b0671e00"), uint64(litecoinN)
	if p.Jane {
		known, n = engine.HexAnswer(
			"010000000000000000000000000000000000000000000000000000000000000000000000"+
				"4f24f24c9df325e9dd69ccb721806db2f7d7579dfad391a57666f09f41768b67b4e38951ffff0f1e7df10100",
			"0000060fc90618113cde415ead019a1052a9abc43afcccff38608ff8751353e5"), 32
	}
	small := Params{N: n, Jane: p.Jane}
	known.Spec = new(small.spec())
	known.Spec.Backends = small.backends(p.usable())
	return known
}
