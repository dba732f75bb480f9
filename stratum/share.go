package stratum

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/powhash/powhash"
)

// The nonce of ProgPoW and Ethash, in bytes and in hex.
const (
	nonceSize   = 8
	nonceDigits = 2 * nonceSize
)

// KawPowShare returns the share that a submit claims. Its height, header hash and
// target are the job's, so set its Target yourself if the job has none.
//
// A nonce that does not begin with Extranonce1, and a header hash other than the
// job's, are [ErrSubmit]. An Extranonce1 longer than a nonce is the caller's
// error. The session's other fields are ignored.
func (s Session) KawPowShare(j KawPowJob, sub KawPowSubmit) (powhash.Share, error) {
	if err := s.checkNonce(sub.Nonce); err != nil {
		return powhash.Share{}, err
	}
	if err := checkHeaderHash(sub.HeaderHash, j.HeaderHash); err != nil {
		return powhash.Share{}, err
	}
	return powhash.Share{Work: sealWork(j.HeaderHash, sub.Nonce, j.Height), Mix: sub.Mix, Target: j.Target}, nil
}

// Share returns the share that a submit claims, with the job's height and target.
// A header hash other than the job's is [ErrSubmit].
func (j EthashJob) Share(sub EthashSubmit) (powhash.Share, error) {
	if err := checkHeaderHash(sub.HeaderHash, j.HeaderHash); err != nil {
		return powhash.Share{}, err
	}
	return powhash.Share{Work: sealWork(j.HeaderHash, sub.Nonce, j.Height), Mix: sub.Mix, Target: j.Target}, nil
}

// EthStratumShare returns the share that a submit stands for, which is NoMix, and
// the whole nonce for eth_submitWork. The job is the [EthashJob] from which the
// submit's [EthStratumJob] was made, and gives the height and the target.
//
// The submit must omit just the digits of Extranonce1, or have all 16 and begin
// with it. Any other is [ErrSubmit]. An Extranonce1 longer than a nonce, and an
// Omitted out of range, are the caller's errors. The session's other fields are ignored.
func (s Session) EthStratumShare(j EthashJob, sub EthStratumSubmit) (share powhash.Share, nonce uint64, err error) {
	nonce, err = s.wholeNonce(sub)
	if err != nil {
		return powhash.Share{}, 0, err
	}
	return powhash.Share{Work: sealWork(j.HeaderHash, nonce, j.Height), Target: j.Target, NoMix: true}, nonce, nil
}

func (s Session) wholeNonce(sub EthStratumSubmit) (uint64, error) {
	if err := sub.checkOmitted(); err != nil {
		return 0, fmt.Errorf("stratum: %w", err)
	}
	if sub.Omitted == 0 {
		return sub.Nonce, s.checkNonce(sub.Nonce)
	}
	if err := s.checkExtranonceFits(); err != nil {
		return 0, err
	}
	if digits := 2 * len(s.Extranonce1); sub.Omitted != digits {
		return 0, badSubmit(fmt.Errorf("nonce has %d hex digits, but the extranonce leaves %d", nonceDigits-sub.Omitted, nonceDigits-digits))
	}
	nonce := binary.BigEndian.AppendUint64(nil, sub.Nonce)
	copy(nonce, s.Extranonce1)
	return binary.BigEndian.Uint64(nonce), nil
}

// checkNonce wants a nonce of ProgPoW or Ethash to begin with Extranonce1.
func (s Session) checkNonce(nonce uint64) error {
	if err := s.checkExtranonceFits(); err != nil {
		return err
	}
	if !bytes.HasPrefix(binary.BigEndian.AppendUint64(nil, nonce), s.Extranonce1) {
		return badSubmit(fmt.Errorf("nonce %016x does not begin with the extranonce %x", nonce, s.Extranonce1))
	}
	return nil
}

func (s Session) checkExtranonceFits() error {
	if len(s.Extranonce1) > nonceSize {
		return fmt.Errorf("stratum: the session's Extranonce1 has %d bytes, but a nonce has %d", len(s.Extranonce1), nonceSize)
	}
	return nil
}

func checkHeaderHash(submitted, jobs [32]byte) error {
	if submitted != jobs {
		return badSubmit(fmt.Errorf("header hash %x is not the job's", submitted))
	}
	return nil
}

// sealWork is NewWork of packages progpow and ethash, which this one does not import.
func sealWork(headerHash [32]byte, nonce, height uint64) powhash.Work {
	return powhash.Work{Header: binary.LittleEndian.AppendUint64(headerHash[:], nonce), Height: height}
}
