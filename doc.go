// Package powhash is the vocabulary of proof-of-work hashing: what to hash
// ([Work]), how small the result must be ([Target]), and the [Hasher] that does
// it, on a CPU or a GPU.
//
// The hash functions are in one package for each family, such as
// [github.com/powhash/powhash/sha256d]. Use a family's presets directly, or
// import it for its side effect and call [Lookup]. GPUs come from the packages
// [github.com/powhash/powhash/opencl] and
// [github.com/powhash/powhash/cuda]. Nothing needs cgo.
//
// A miner calls [Hasher.Search]. A pool wraps a Hasher in a [Verifier], and
// calls [Verifier.Verify] from each connection's goroutine. The package
// [github.com/powhash/powhash/stratum] turns their messages into Work, and
// [github.com/powhash/powhash/custom] takes a hash that no family has.
// [github.com/powhash/powhash/sensor] reads a card's temperature, power and fan.
//
// Every built-in backend gives the same bits, and passes a known answer before its first
// use. No header, target, height or parameter causes a panic, and the library
// never prints or exits. As elsewhere in Go, a Context must not be nil.
//
// # Compatibility
//
// The interfaces will gain no methods. Structs may gain fields, whose zero values
// keep the present behaviour, so name the fields in a literal. A family's presets
// are variables only because Go has no constant pointers: do not assign to them.
package powhash
