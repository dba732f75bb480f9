package stratum

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/powhash/powhash"
)

// An EthashJob is the result of eth_getWork, from a node or in ETHPROXY:
//
//	[header hash, epoch seed, target, height]
//
// Its hashes are as sent, which is the order that package ethash takes and gives.
type EthashJob struct {
	HeaderHash, Seed [32]byte
	Target           powhash.Target // never zero. A node's is the block's, so a pool sets the share's
	Height           uint64         // zero if the job has none; then set it, from the algorithm's HeightOfSeed
}

// MarshalJSON returns the result, with 0x, and with a fourth item only if there
// is a Height. A zero Target is an error.
func (j EthashJob) MarshalJSON() ([]byte, error) {
	if j.Target == (powhash.Target{}) {
		return nil, cannotMarshal("job", errZeroTarget)
	}
	result := []string{fmt.Sprintf("0x%x", j.HeaderHash), fmt.Sprintf("0x%x", j.Seed), fmt.Sprintf("0x%x", j.Target)}
	if j.Height != 0 {
		result = append(result, fmt.Sprintf("0x%x", j.Height))
	}
	return json.Marshal(result)
}

// UnmarshalJSON reads the result. The target may lack its leading zeros. The
// height is a JSON number, or 0x and up to 16 digits; any other fourth item is none.
func (j *EthashJob) UnmarshalJSON(result []byte) error {
	var items [4]item
	if err := splitParams(result, maxParams, &items); err != nil {
		return badJob(err)
	}
	var r reader
	read := EthashJob{
		HeaderHash: r.ethashHash("header hash", items[0]),
		Seed:       r.ethashHash("epoch seed", items[1]),
		Target:     r.ethashTarget(items[2]),
		Height:     ethashHeight(items[3]),
	}
	if r.err != nil {
		return badJob(r.err)
	}
	*j = read
	return nil
}

// ethashHeight never fails, because pools put items of their own here. Text
// without 0x could be in either base, and longer hex could be a hash.
func ethashHeight(it item) uint64 {
	text := strings.ToLower(strings.TrimSpace(string(contents(it))))
	digits, isHex := strings.CutPrefix(text, "0x")
	isShortHex := isHex && len(digits) <= 16
	if !isNumber(it) && !isShortHex {
		return 0
	}
	var r reader
	height := r.wholeNumber("height", it, 64)
	if r.err != nil {
		return 0
	}
	return height
}

// An EthashSubmit is the params of eth_submitWork, to a node or in ETHPROXY:
//
//	[nonce, header hash, mix]
//
// Its hashes are as sent. The header hash names the job.
type EthashSubmit struct {
	Nonce           uint64
	HeaderHash, Mix [32]byte
}

// MarshalJSON returns the params, with 0x, in lower case and at full width.
func (s EthashSubmit) MarshalJSON() ([]byte, error) {
	return json.Marshal([]string{fmt.Sprintf("0x%016x", s.Nonce), fmt.Sprintf("0x%x", s.HeaderHash), fmt.Sprintf("0x%x", s.Mix)})
}

// UnmarshalJSON reads the params, and every error is [ErrSubmit]. The nonce must
// have all 16 digits.
func (s *EthashSubmit) UnmarshalJSON(params []byte) error {
	var items [3]item
	if err := splitParams(params, maxParams, &items); err != nil {
		return badSubmit(err)
	}
	var r reader
	read := EthashSubmit{
		Nonce:      r.exactUint64("nonce", items[0]),
		HeaderHash: r.hash("header hash", items[1]),
		Mix:        r.hash("mix", items[2]),
	}
	if r.err != nil {
		return badSubmit(r.err)
	}
	*s = read
	return nil
}
