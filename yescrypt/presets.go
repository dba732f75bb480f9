package yescrypt

import "github.com/powhash/powhash"

// The presets of yescrypt 0.5. [powhash.Lookup] knows each by its variable's name in
// lower case.
var (
	// Yescrypt is the function of GlobalBoost-Y and Myriad.
	Yescrypt *Algorithm = preset("yescrypt", Params{Version: Version05, N: 2048, R: 8, PersIsHeader: true})

	// YescryptR8G is Koto's: Yescrypt, and its 112-byte headers from block version 5 on.
	YescryptR8G *Algorithm = preset("yescryptr8g", Params{Version: Version05, N: 2048, R: 8, PersIsHeader: true, Sapling: true})

	// YescryptR8 is BitZeny's.
	YescryptR8 *Algorithm = preset("yescryptr8", Params{Version: Version05, N: 2048, R: 8, Pers: "Client Key"})

	// YescryptR16 is Yenten's, up to a header time of 1553904000.
	YescryptR16 *Algorithm = preset("yescryptr16", Params{Version: Version05, N: 4096, R: 16, Pers: "Client Key"})

	// YescryptR24 is JagaricoinR's.
	YescryptR24 *Algorithm = preset("yescryptr24", Params{Version: Version05, N: 4096, R: 24, Pers: "Jagaricoin"})

	// YescryptR32 is WAVI's.
	YescryptR32 *Algorithm = preset("yescryptr32", Params{Version: Version05, N: 4096, R: 32, Pers: "WaviBanana"})
)

// The presets of yespower 1.0. [powhash.Lookup] knows each by its variable's name in
// lower case. N is 2048 and R is 32, except where they are shown.
var (
	// Yespower is the function of Bellcoin, Whive and Smartiecoin.
	Yespower *Algorithm = yespower("yespower", "")

	// YespowerR16 is Yenten's, after a header time of 1553904000.
	YespowerR16 *Algorithm = preset("yespowerr16", Params{Version: Version10, N: 4096, R: 16})

	// YespowerTide is Tidecoin's.
	YespowerTide *Algorithm = preset("yespowertide", Params{Version: Version10, N: 2048, R: 8})

	// YespowerSugar is Sugarchain's.
	YespowerSugar *Algorithm = yespower("yespowersugar", "Satoshi Nakamoto 31/Oct/2008 Proof-of-work is essentially one-CPU-one-vote")

	// CPUPower is CPUchain's.
	CPUPower *Algorithm = yespower("cpupower", "CPUpower: The number of CPU working or available for proof-of-work mining")

	// YespowerURX is UraniumX's.
	YespowerURX *Algorithm = yespower("yespowerurx", "UraniumX")

	// YespowerMGPC is MagpieCoin's.
	YespowerMGPC *Algorithm = yespower("yespowermgpc", "Magpies are birds of the Corvidae family.")

	// YespowerADVC is AdventureCoin's.
	YespowerADVC *Algorithm = yespower("yespoweradvc", "Let the quest begin")

	// YespowerLTNCG is LightningCash's.
	YespowerLTNCG *Algorithm = yespower("yespowerltncg", "LTNCGYES")

	// YespowerLITB is LightBit's, whose personalization does end in mid-word.
	YespowerLITB *Algorithm = yespower("yespowerlitb", "LITBpower: The number of LITB working or available for proof-of-work mini")

	// YespowerIC is IsotopeC's.
	YespowerIC *Algorithm = yespower("yespoweric", "IsotopeC")

	// YespowerIOTS is that of IOTS.
	YespowerIOTS *Algorithm = yespower("yespoweriots", "Iots is committed to the development of IOT")

	// YespowerARWN is Arowanacoin's.
	YespowerARWN *Algorithm = yespower("yespowerarwn", "ARWN")

	// YespowerInterchained is Interchained's from height 1 to 571,798. Later blocks may use
	// other hashes, by rules that are the node's to apply.
	YespowerInterchained *Algorithm = preset("yespowerinterchained", Params{Version: Version10, N: 1024, R: 8})

	// YespowerBitok is Bitok's.
	YespowerBitok *Algorithm = yespower("yespowerbitok", "BitokPoW")

	// YespowerEQPay is EquityPay's, whose headers have 181 bytes.
	YespowerEQPay *Algorithm = preset("yespowereqpay", Params{
		Version: Version10, N: 2048, R: 32, HeaderSize: 181,
		Pers: "The gods had gone away, and the ritual of the religion continued senselessly, uselessly.",
	})
)

var presets []*Algorithm

func preset(name string, p Params) *Algorithm {
	a := newAlgorithm(name, p)
	presets = append(presets, a)
	powhash.Register(nil, a)
	return a
}

// yespower returns a preset with N = 2048 and r = 32, as most coins have.
func yespower(name, pers string) *Algorithm {
	return preset(name, Params{Version: Version10, N: 2048, R: 32, Pers: pers})
}
