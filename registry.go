package powhash

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

var registry struct {
	sync.Mutex
	presets []Algorithm
	parsers []func(name string) (Algorithm, error)
}

// Register makes a family known to [Lookup] and [Algorithms]. Families call it
// when they are imported, as image formats do.
//
// parse, which may be nil, reads names that carry parameters, such as
// "scrypt:2048". It is given a name in lower case, and returns nil and no error
// for one that is not of its family. Lookup tries the presets and then the
// parsers, each in the order that they were registered.
func Register(parse func(name string) (Algorithm, error), presets ...Algorithm) {
	registry.Lock()
	defer registry.Unlock()
	for _, a := range presets {
		if a != nil && named(registry.presets, a.Name()) == nil {
			registry.presets = append(registry.presets, a)
		}
	}
	if parse != nil {
		registry.parsers = append(registry.parsers, parse)
	}
}

// Lookup returns the algorithm with the given name, in any letter case. Its
// family must have been imported.
func Lookup(name string) (Algorithm, error) {
	registry.Lock()
	presets, parsers := registry.presets, registry.parsers
	registry.Unlock()

	name = strings.ToLower(strings.TrimSpace(name))
	if a := named(presets, name); a != nil {
		return a, nil
	}
	for _, parse := range parsers {
		switch a, err := parse(name); {
		case err != nil:
			return nil, err
		case a != nil:
			return a, nil
		}
	}
	return nil, fmt.Errorf("powhash: unknown algorithm %.64q, or its package is not imported", name)
}

// Algorithms returns the presets of the imported families, sorted by name.
func Algorithms() []Algorithm {
	registry.Lock()
	defer registry.Unlock()
	return slices.SortedFunc(slices.Values(registry.presets), func(a, b Algorithm) int {
		return strings.Compare(a.Name(), b.Name())
	})
}

func named(presets []Algorithm, name string) Algorithm {
	for _, a := range presets {
		if strings.EqualFold(a.Name(), name) {
			return a
		}
	}
	return nil
}
