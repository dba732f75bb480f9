package main

import (
	"context"
	"errors"
	"log"
	"strings"
	"testing"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/examples/internal/cli"
	"github.com/powhash/powhash/internal/testing/drivertest"
	"github.com/powhash/powhash/sha256d"
)

func TestOneBadCardDoesNotStopTheRig(t *testing.T) {
	bad := powhash.Config{Device: drivertest.CardNamed("rtx3070").Idle()} // it fails its self-test
	var logged strings.Builder
	logger := log.New(&logged, "", 0)
	m, err := startMiner(context.Background(), options{algorithm: sha256d.Bitcoin, configs: []powhash.Config{bad, {Threads: 1}}}, logger)
	if err != nil {
		t.Fatal(err)
	}
	m.close()
	if len(m.workers) != 1 || !strings.Contains(logged.String(), "not mining on "+cli.DeviceName(bad.Device)) {
		t.Errorf("%d Hashers, and the log:\n%s", len(m.workers), &logged)
	}

	if _, err := startMiner(context.Background(), options{algorithm: sha256d.Bitcoin, configs: []powhash.Config{bad}}, logger); !errors.Is(err, powhash.ErrUnavailable) {
		t.Errorf("with nothing else to mine on: %v", err)
	}
}
