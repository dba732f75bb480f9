package custom_test

import (
	"testing"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/custom/internal/toycoin"
	"github.com/powhash/powhash/internal/testing/conformance"
)

// eachJob runs a test for a job that is an argument, and for one that is in a buffer.
func eachJob(t *testing.T, test func(*testing.T, conformance.Case)) {
	for name, coin := range map[string]toycoin.Coin{"argument": toycoin.Short, "buffer": toycoin.Long} {
		t.Run(name, func(t *testing.T) { test(t, suiteOf(t, coin)) })
	}
}

func suiteOf(t *testing.T, coin toycoin.Coin) conformance.Case {
	return conformance.Case{Algorithm: newAlgorithm(t, coin.Params()), Backends: []string{"scan"}, Hashes: 600}
}

func TestConformanceOfScanAndKernel(t *testing.T) { eachJob(t, conformance.Run) }

// These have the other width of nonce for each kind of job, and the other source of it.
func TestConformanceOfOtherLayouts(t *testing.T) {
	conformance.SkipUnlessLong(t, "it compiles two more kernels")
	for name, coin := range map[string]toycoin.Coin{
		"longest argument": {HeaderSize: 80, NonceAt: 76, NonceBits: 32, Copies: 64},
		"shortest buffer":  {HeaderSize: 513, NonceAt: 505, NonceBits: 64},
	} {
		suite := suiteOf(t, coin)
		suite.Only = func(d powhash.Device) bool { return d != powhash.Device{} }
		t.Run(name, func(t *testing.T) { conformance.Run(t, suite) })
	}
}

func TestFaults(t *testing.T) { conformance.Faults(t, suiteOf(t, toycoin.Long)) }

func TestCompilesForCUDA(t *testing.T) { eachJob(t, conformance.CompileForCUDA) }

func TestEmulated(t *testing.T) { eachJob(t, conformance.Emulate) }
