// Kaspa mines Kaspa's kHeavyHash through package custom, on a CPU or a GPU. It finds the
// nonce of a solved header again.
//
// The folder uses only the public API, so you can copy it. This file would serve any
// coin, and the others are the coin itself.
package main

import (
	"context"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/cuda"
	"github.com/powhash/powhash/custom"
	"github.com/powhash/powhash/opencl"
)

func main() {
	device := flag.String("device", "cpu", "the `name` of a device: cpu, or cuda or opencl for that driver's first")
	duration := flag.Duration("time", 0, "how long to go on mining, to measure the rate")
	flag.Parse()
	if flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(context.Background(), *device, *duration, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, deviceName string, duration time.Duration, out io.Writer) error {
	device, err := findDevice(deviceName)
	if err != nil {
		return err
	}
	algorithm, err := custom.NewAlgorithm(coin)
	if err != nil {
		return err
	}
	hasher, err := algorithm.New(ctx, powhash.Config{Device: device})
	if err != nil {
		return err
	}
	defer hasher.Close()

	solution, err := findAgain(ctx, hasher, coin.KnownHeader, coin.KnownDigest)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "nonce    %#x\nhash     %v\nbackend  %s\n", solution.Nonce, solution.Digest, hasher.Info().Backend)
	if duration <= 0 {
		return nil
	}

	ctx, cancel := context.WithTimeout(ctx, duration)
	defer cancel()
	start := time.Now()
	hashes, err := mine(ctx, hasher, coin.KnownHeader, coin.KnownDigest.BE())
	if !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	_, err = fmt.Fprintf(out, "rate     %.3f MH/s\n", float64(hashes)/time.Since(start).Seconds()/1e6)
	return err
}

func findDevice(name string) (powhash.Device, error) {
	var devices []powhash.Device
	var err error
	switch strings.ToLower(name) {
	case "cpu":
		return powhash.Device{}, nil
	case "cuda":
		devices, err = cuda.Devices()
	case "opencl":
		devices, err = opencl.Devices()
	default:
		err = fmt.Errorf("no device %q: give cpu, cuda or opencl", name)
	}
	if err != nil {
		return powhash.Device{}, err
	}
	return devices[0], nil
}

// findAgain searches the nonces around a solved header's own, for a hash as good as its own.
func findAgain(ctx context.Context, hasher powhash.Hasher, header []byte, digest powhash.Digest) (solution powhash.Solution, err error) {
	const window = 1 << 14
	job := powhash.Job{Work: powhash.Work{Header: header}, Target: digest.BE(), Start: nonceOf(header) / window * window, Count: window}
	_, err = hasher.Search(ctx, job, func(s powhash.Solution) bool {
		solution = s
		return false // one is enough
	})
	if err == nil && solution.Header == nil {
		err = errors.New("no nonce meets the target")
	}
	return solution, err
}

// mine searches until the context ends, and changes the header whenever its nonces run out.
func mine(ctx context.Context, hasher powhash.Hasher, header []byte, target powhash.Target) (hashes uint64, err error) {
	job := powhash.Job{Work: powhash.Work{Header: slices.Clone(header)}, Target: target, Count: powhash.AllNonces}
	for {
		done, err := hasher.Search(ctx, job, func(powhash.Solution) bool {
			return true // a miner would submit the solution here
		})
		hashes += done
		if !errors.Is(err, powhash.ErrExhausted) {
			return hashes, err
		}
		extra := job.Header[extraAt:]
		binary.LittleEndian.PutUint32(extra, binary.LittleEndian.Uint32(extra)+1)
	}
}
