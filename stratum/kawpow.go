package stratum

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"fmt"

	"github.com/powhash/powhash"
)

// A KawPowJob is the params of mining.notify in KawPow's dialect, which FiroPoW
// and their relatives speak too:
//
//	[job ID, header hash, epoch seed, share target, clean, height, bits]
//
// Its hashes are as sent, which is the order that package progpow takes and gives.
type KawPowJob struct {
	ID               ID
	HeaderHash, Seed [32]byte
	Target           powhash.Target // the share's target; zero if the job has none, and then mining.set_target applies
	Clean            bool           // shares of earlier jobs are no longer wanted
	Height           uint64
	Bits             uint32 // the block's compact target; zero if the job has none
}

// MarshalJSON returns the params, without 0x. A zero Target is an empty string,
// which not every miner takes.
func (j KawPowJob) MarshalJSON() ([]byte, error) {
	if err := j.ID.check(); err != nil {
		return nil, cannotMarshal("job", err)
	}
	var target string
	if j.Target != (powhash.Target{}) {
		target = j.Target.String()
	}
	return json.Marshal([]any{
		j.ID, hex.EncodeToString(j.HeaderHash[:]), hex.EncodeToString(j.Seed[:]), target, j.Clean, j.Height, uint32Hex(j.Bits),
	})
}

// UnmarshalJSON reads the params. The target and the bits may lack their leading
// zeros, and null, false or "" is none. A target of all zeros is an error. The
// height is a whole number, in quotes or not, and is hex only after 0x.
func (j *KawPowJob) UnmarshalJSON(params []byte) error {
	var items [7]item
	if err := splitParams(params, maxParams, &items); err != nil {
		return badJob(err)
	}
	var r reader
	read := KawPowJob{
		ID:         r.id(items[0]),
		HeaderHash: r.hash("header hash", items[1]),
		Seed:       r.hash("epoch seed", items[2]),
		Target:     r.optionalTarget(items[3]),
		Clean:      r.flag("clean", items[4]),
		Height:     r.wholeNumber("height", items[5], 64),
	}
	if !isBlank(items[6]) {
		read.Bits = r.paddedUint32("bits", items[6])
	}
	if r.err != nil {
		return badJob(r.err)
	}
	*j = read
	return nil
}

func (r *reader) optionalTarget(it item) powhash.Target {
	if isBlank(it) {
		return powhash.Target{}
	}
	return r.target(it)
}

// A KawPowSubmit is the params of mining.submit in KawPow's dialect:
//
//	[worker, job ID, nonce, header hash, mix]
//
// Its hashes are as sent.
type KawPowSubmit struct {
	Worker          string
	JobID           ID     // [Session.KawPowShare] does not compare it
	Nonce           uint64 // all of it, the extranonce included
	HeaderHash, Mix [32]byte
}

// MarshalJSON returns the params, the last three in lower case and with 0x,
// because some pools drop the first two characters without checking them.
func (s KawPowSubmit) MarshalJSON() ([]byte, error) {
	if err := cmp.Or(checkWorker(s.Worker), s.JobID.check()); err != nil {
		return nil, cannotMarshal("submit", err)
	}
	return json.Marshal([]any{
		s.Worker, s.JobID, fmt.Sprintf("0x%016x", s.Nonce), fmt.Sprintf("0x%x", s.HeaderHash), fmt.Sprintf("0x%x", s.Mix),
	})
}

// UnmarshalJSON reads the params, and every error is [ErrSubmit]. The nonce must
// have all 16 digits: a shorter one could lack its zeros or its extranonce.
func (s *KawPowSubmit) UnmarshalJSON(params []byte) error {
	var items [5]item
	if err := splitParams(params, maxParams, &items); err != nil {
		return badSubmit(err)
	}
	var r reader
	read := KawPowSubmit{
		Worker:     r.text("worker", items[0], maxWorker),
		JobID:      r.id(items[1]),
		Nonce:      r.exactUint64("nonce", items[2]),
		HeaderHash: r.hash("header hash", items[3]),
		Mix:        r.hash("mix", items[4]),
	}
	if r.err != nil {
		return badSubmit(r.err)
	}
	*s = read
	return nil
}
