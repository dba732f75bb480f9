package progpow

import (
	"bytes"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/dag"
)

// The difficulty-1 targets that pools use.
var (
	ravencoinDiff1 = powhash.Target{4: 0xff}
	bitcoinDiff1   = powhash.Target{4: 0xff, 5: 0xff}
	zanoDiff1      = powhash.Target(bytes.Repeat([]byte{0xff}, 32))
)

// The presets.
var (
	// ProgPoW092 is "progpow-0.9.2", the ProgPoW of Epic Cash and Sero.
	ProgPoW092 *Algorithm = preset("progpow-0.9.2", ravencoinDiff1, Params{
		Period: 50, EpochLength: 30000, Parents: 256, DatasetSize: 1024 << 20,
		Registers: 32, CacheLoads: 12, MathSteps: 20, Sealing: SealOld,
	})

	// ProgPoW093 is "progpow-0.9.3".
	ProgPoW093 *Algorithm = preset("progpow-0.9.3", ravencoinDiff1, Params{
		Period: 10, EpochLength: 30000, Parents: 256, DatasetSize: 1024 << 20,
		Registers: 32, CacheLoads: 11, MathSteps: 18, Sealing: SealOld,
	})

	// ProgPoW094 is "progpow-0.9.4", as its published vectors define it. Its
	// prose and its sample miner differ from them.
	ProgPoW094 *Algorithm = preset("progpow-0.9.4", ravencoinDiff1, Params{
		Period: 10, EpochLength: 30000, Parents: 512, DatasetSize: 1024 << 20,
		Registers: 32, CacheLoads: 11, MathSteps: 18, Sealing: SealZero,
	})

	// KawPow is "kawpow", the proof of work of Ravencoin and Quai. The lower-case r of its text is
	// no mistake.
	KawPow *Algorithm = preset("kawpow", ravencoinDiff1, Params{
		Period: 3, EpochLength: 7500, Parents: 512, DatasetSize: 1024 << 20,
		Registers: 32, CacheLoads: 11, MathSteps: 18, Sealing: SealText, Text: "rAVENCOINKAWPOW",
	})

	// FiroPoW is "firopow", the proof of work of Firo's main network.
	FiroPoW *Algorithm = preset("firopow", bitcoinDiff1, Params{
		Period: 1, EpochLength: 1300, Parents: 512, DatasetSize: 1536 << 20,
		Registers: 32, CacheLoads: 11, MathSteps: 18, Sealing: SealPadded,
		FreezeFrom: 927, FrozenEpoch: 650,
	})

	// EvrProgPow is "evrprogpow", the proof of work of Evrmore.
	EvrProgPow *Algorithm = preset("evrprogpow", ravencoinDiff1, Params{
		Period: 3, EpochLength: 12000, Parents: 512, DatasetSize: 3072 << 20,
		Registers: 32, CacheLoads: 11, MathSteps: 18, Sealing: SealText, Text: "EVRMORE-PROGPOW",
	})

	// MeowPow is "meowpow", the proof of work of Meowcoin.
	MeowPow *Algorithm = preset("meowpow", ravencoinDiff1, Params{
		Period: 6, EpochLength: 7500, Parents: 512, DatasetSize: 1024 << 20,
		Registers: 16, CacheLoads: 6, MathSteps: 9, Sealing: SealText, Text: "MEOWCOINMEOWPOW",
		ScaleFrom: 110, Scale: 4,
	})

	// Meraki is "meraki", the proof of work of Telestai.
	Meraki *Algorithm = preset("meraki", ravencoinDiff1, Params{
		Period: 3, EpochLength: 27500, Parents: 512, DatasetSize: 1024 << 20,
		Registers: 32, CacheLoads: 12, MathSteps: 5, Sealing: SealText, Text: "rAVENCOINKAWPOW",
		Rounds: 32,
	})

	// ProgPoWZ is "progpowz", the proof of work of Zano.
	ProgPoWZ *Algorithm = preset("progpowz", zanoDiff1, Params{
		Period: 50, EpochLength: 30000, Parents: 256, DatasetSize: 1024 << 20,
		Registers: 32, CacheLoads: 12, MathSteps: 20, Sealing: SealOld,
		MathOffset: 9,
	})

	// PhiHash is "phihash", the proof of work of Phicoin since June 2025. Its pools'
	// unit of difficulty is not established, so its Diff1 is KawPow's.
	PhiHash *Algorithm = preset("phihash", ravencoinDiff1, Params{
		Period: 3, EpochLength: 30000, Parents: 512, DatasetSize: 1024 << 20,
		Registers: 32, CacheLoads: 11, MathSteps: 18, Sealing: SealText, Text: "ILOVEPOWPHICOIN",
	})

	// SCCPow is "sccpow", the proof of work of StakeCubeCoin. Its pools' unit of
	// difficulty is not established, so its Diff1 is KawPow's.
	SCCPow *Algorithm = preset("sccpow", ravencoinDiff1, Params{
		Period: 1, EpochLength: 3240, Parents: 512, DatasetSize: 1536 << 20,
		Registers: 32, CacheLoads: 11, MathSteps: 18, Sealing: SealPadded,
	})
)

var presets []*Algorithm

func preset(name string, diff1 powhash.Target, p Params) *Algorithm {
	a := newAlgorithm(name, diff1, newVariant(p, dag.StandardSizes(p.DatasetSize)))
	presets = append(presets, a)
	powhash.Register(nil, a)
	return a
}
