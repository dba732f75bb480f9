package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/ethash"
	"github.com/powhash/powhash/examples/internal/cli"
	"github.com/powhash/powhash/progpow"
)

// A row is a share, and the digest that it should have, if that is known.
type row struct {
	algorithm powhash.Algorithm
	share     powhash.Share
	digest    *powhash.Digest
}

// fields is a row as it is written.
type fields struct {
	Algorithm, Header, Target, Digest string
}

// sealFields are read only in a row of ProgPoW or Ethash. Other headers hold their nonce.
type sealFields struct {
	Nonce  string
	Height *json.RawMessage
}

// anyDigest is the target of a row that has none.
var anyDigest = powhash.Target(bytes.Repeat([]byte{0xff}, 32))

func parseRow(line []byte) (r row, err error) {
	var f fields
	if err := json.Unmarshal(line, &f); err != nil {
		return r, explainJSON(err)
	}
	switch {
	case f.Algorithm == "":
		return r, errors.New("no algorithm")
	case f.Header == "":
		return r, errors.New("no header")
	case f.Target == "" && f.Digest == "":
		return r, errors.New("no target and no digest")
	}
	if r.algorithm, err = cli.Lookup(f.Algorithm); err != nil {
		return r, err
	}
	if r.share.Header, err = cli.Hex(f.Header); err != nil {
		return r, fmt.Errorf("header: %w", err)
	}
	r.share.Target = anyDigest
	if f.Target != "" {
		if r.share.Target, err = powhash.ParseTarget(f.Target); err != nil {
			return r, err
		}
	}
	if f.Digest != "" {
		r.digest = new(powhash.Digest)
		if err := r.digest.UnmarshalText([]byte(f.Digest)); err != nil {
			return r, err
		}
	}

	if r.algorithm.UsesHeight() {
		err = r.parseSeal(line)
	}
	return r, err
}

func (r *row) parseSeal(line []byte) error {
	var f sealFields
	if err := json.Unmarshal(line, &f); err != nil {
		return explainJSON(err)
	}
	mix, err := parseMix(line)
	if err != nil {
		return err
	}
	newWork, needs := progpow.NewWork, "a nonce, a height and a mix"
	if isEthash(r.algorithm) {
		newWork, needs = ethash.NewWork, "a nonce and a height"
		r.share.NoMix = mix == nil // as in EthereumStratum/1.0.0
	}
	if f.Nonce == "" || f.Height == nil || mix == nil && !r.share.NoMix {
		return fmt.Errorf("%s needs %s", r.algorithm.Name(), needs)
	}
	if len(r.share.Header) != 32 {
		return fmt.Errorf("header: a header hash is 32 bytes, not %d", len(r.share.Header))
	}
	nonce, err := strconv.ParseUint(cli.Digits(f.Nonce), 16, 64)
	if err != nil {
		return fmt.Errorf("nonce: %.40q is not a hex number of up to 16 digits", f.Nonce)
	}
	height, err := parseHeight(*f.Height)
	if err != nil {
		return err
	}
	r.share.Work = newWork([32]byte(r.share.Header), nonce, height)
	copy(r.share.Mix[:], mix)
	return nil
}

// mixName matches the names that Stratum, RPC and exports give the mix. A mix under a name
// that went unread would leave an Ethash row to pass as one that has none.
var mixName = regexp.MustCompile(`(?i)^mix[-_ ]?(hash|digest)?$`)

// parseMix returns the row's 32 bytes of mix, or nil if it has none.
func parseMix(line []byte) (mix []byte, err error) {
	var all map[string]json.RawMessage
	if err := json.Unmarshal(line, &all); err != nil {
		return nil, explainJSON(err)
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if !mixName.MatchString(name) {
			continue
		}
		var text string
		if json.Unmarshal(all[name], &text) != nil {
			return nil, fmt.Errorf("%s: not a string", name)
		}
		if text == "" {
			continue
		}
		named, err := cli.Hex(text)
		if err != nil || len(named) != 32 {
			return nil, fmt.Errorf("%s: %.80q is not 64 hex digits", name, text)
		}
		if mix != nil && !bytes.Equal(mix, named) {
			return nil, fmt.Errorf("%s: the row has another mix, under another name", name)
		}
		mix = named
	}
	return mix, nil
}

// explainJSON rewords an error of package json to name the row's field, and not a Go type.
func explainJSON(err error) error {
	const oneObject = "each line must be one whole object"
	var wrong *json.UnmarshalTypeError
	switch {
	case !errors.As(err, &wrong):
		return fmt.Errorf("not JSON: %w; %s", err, oneObject)
	case wrong.Field == "":
		return errors.New("not a JSON object; " + oneObject)
	}
	return fmt.Errorf("%s: not a string", strings.ToLower(wrong.Field))
}
