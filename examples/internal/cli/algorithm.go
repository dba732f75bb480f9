package cli

import (
	"cmp"
	"flag"
	"fmt"
	"slices"
	"strings"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/scrypt"
	"github.com/powhash/powhash/yescrypt"
)

// cpuminerNames are cpuminer-opt's other names for algorithms.
var cpuminerNames = map[string]string{"scryptn2": "scrypt:1048576", "bitzeny": "yescryptr8", "yenten": "yescryptr16"}

// Lookup is [powhash.Lookup], with the names that cpuminer-opt has besides.
func Lookup(name string) (powhash.Algorithm, error) {
	name = strings.TrimSpace(name)
	a, err := powhash.Lookup(cmp.Or(cpuminerNames[strings.ToLower(name)], name))
	if err != nil {
		return nil, fmt.Errorf("%w; examples/devices lists the names", err)
	}
	return a, nil
}

// CoinParams are a coin's own parameters. Those that are zero stay as in the preset.
type CoinParams struct {
	n, r int
	key  string
}

// CoinFlags defines -param-n, -param-r and -param-key.
func CoinFlags(flags *flag.FlagSet) *CoinParams {
	p := new(CoinParams)
	flags.Func("param-n", "a coin's own `N`, for yespower, yescrypt or scrypt", Number(&p.n))
	flags.Func("param-r", "a coin's own `r`, for yespower or yescrypt", Number(&p.r))
	flags.StringVar(&p.key, "param-key", "", "a coin's own personalization `text`, for yespower or yescrypt")
	return p
}

// Lookup returns the named algorithm with these parameters.
//
// Only a family's own name is open to change. Any other name stands for its parameters,
// and cpuminer-opt ignores the flags there. If they contradict it, either may be what was meant.
func (p CoinParams) Lookup(name string) (powhash.Algorithm, error) {
	preset, err := Lookup(name)
	if err != nil || p == (CoinParams{}) {
		return preset, err
	}
	a, err := p.applyTo(preset)
	if err != nil {
		return nil, err
	}
	if a.Name() != preset.Name() && !slices.Contains([]string{"scrypt", "yescrypt", "yespower"}, preset.Name()) {
		return nil, fmt.Errorf("%s has parameters of its own, which -param-n, -param-r or -param-key would change: "+
			"leave those out, or give them with the algorithm yespower, yescrypt or scrypt", preset.Name())
	}
	return a, nil
}

func (p CoinParams) applyTo(preset powhash.Algorithm) (powhash.Algorithm, error) {
	switch a := preset.(type) {
	case *yescrypt.Algorithm:
		params := a.Params()
		params.N, params.R = cmp.Or(p.n, params.N), cmp.Or(p.r, params.R)
		if p.key != "" {
			params.Pers, params.PersIsHeader = p.key, false
		}
		return yescrypt.NewAlgorithm(params)
	case *scrypt.Algorithm:
		if p.r > 1 || p.key != "" {
			return nil, fmt.Errorf("%s has an r of 1 and no key: give only -param-n", a.Name())
		}
		params := a.Params()
		params.N = cmp.Or(uint64(p.n), params.N)
		return scrypt.NewAlgorithm(params)
	}
	return nil, fmt.Errorf("%s takes no -param-n, -param-r or -param-key", preset.Name())
}

// HeaderSize returns the length of the algorithm's usual [powhash.Work.Header].
func HeaderSize(a powhash.Algorithm) int {
	if a.UsesHeight() {
		return 32 + 8 // a header hash and a nonce
	}
	if y, ok := a.(*yescrypt.Algorithm); ok {
		return cmp.Or(y.Params().HeaderSize, 80)
	}
	return 80
}
