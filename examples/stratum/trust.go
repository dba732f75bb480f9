package main

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"slices"
)

// A trust is the certificates of -ca. With none, the system's are trusted.
type trust []*x509.Certificate

func readTrust(file string) (t trust, err error) {
	if file == "" {
		return nil, nil
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("-ca %q: %w", file, errors.Unwrap(err))
	}
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil {
			t = append(t, certificate)
		}
	}
	if t == nil {
		return nil, fmt.Errorf("-ca %q: no certificate in PEM form", file)
	}
	return t, nil
}

// config accepts a pool that shows a certificate of -ca itself, whatever host it names: a
// self-signed certificate often has only a common name, which Go does not read. Any other
// certificate must name the host, and chain to a certificate of -ca.
func (t trust) config(host string) *tls.Config {
	if t == nil {
		return &tls.Config{ServerName: host}
	}
	roots := x509.NewCertPool()
	for _, certificate := range t {
		roots.AddCert(certificate)
	}
	verify := func(state tls.ConnectionState) error {
		leaf, intermediates := state.PeerCertificates[0], x509.NewCertPool()
		if slices.ContainsFunc(t, leaf.Equal) {
			return nil
		}
		for _, certificate := range state.PeerCertificates[1:] {
			intermediates.AddCert(certificate)
		}
		_, err := leaf.Verify(x509.VerifyOptions{DNSName: host, Roots: roots, Intermediates: intermediates})
		return err
	}
	// VerifyConnection takes the place of the check that is skipped.
	return &tls.Config{ServerName: host, InsecureSkipVerify: true, VerifyConnection: verify}
}
