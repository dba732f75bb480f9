package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/custom"
	"github.com/powhash/powhash/custom/customtest"
)

func TestScanAndKernel(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	tried, err := customtest.Check(context.Background(), coin)
	if err != nil {
		t.Fatal(err)
	}
	t.Log("tried", tried)
}

func TestFindsNoncesAgain(t *testing.T) {
	algorithm, err := custom.NewAlgorithm(coin)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"cpu", "opencl", "cuda"} {
		t.Run(name, func(t *testing.T) {
			device, err := findDevice(name)
			if errors.Is(err, powhash.ErrUnavailable) {
				t.Skip(err)
			}
			hasher, err := algorithm.New(context.Background(), powhash.Config{Device: device})
			if err != nil {
				t.Fatal(err)
			}
			defer hasher.Close()
			for header, digest := range solved {
				got, err := findAgain(context.Background(), hasher, fromHex(header), powhash.DigestFromBE([32]byte(fromHex(digest))))
				if err != nil || fmt.Sprintf("%x", got.Header) != header || got.Digest.String() != digest {
					t.Errorf("want %s; got %x, %v, %v", digest, got.Header, got.Digest, err)
				}
			}
		})
	}
}

func TestOutput(t *testing.T) {
	var out strings.Builder
	err := run(context.Background(), "CPU", time.Millisecond, &out)
	if err != nil || !strings.Contains(out.String(), coin.KnownDigest.String()+"\nbackend  scan\nrate ") {
		t.Errorf("%v:\n%s", err, &out)
	}
	if run(context.Background(), "tpu", 0, &out) == nil {
		t.Error("it mined on a device that there is not")
	}
}
