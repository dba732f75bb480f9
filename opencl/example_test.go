package opencl_test

import (
	"context"
	"fmt"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/opencl"
	"github.com/powhash/powhash/sha256d"
)

func ExampleDevices() {
	var config powhash.Config // the CPU, unless there is a GPU
	if devices, err := opencl.Devices(); err == nil && devices[0].GPU {
		config.Device = devices[0]
	}
	hasher, err := sha256d.Bitcoin.New(context.Background(), config)
	if err != nil {
		fmt.Println(err)
		return
	}
	defer hasher.Close()

	job := powhash.Job{Work: powhash.Work{Header: make([]byte, 80)}, Target: powhash.Target{2: 0xff}, Count: 1 << 20}
	_, err = hasher.Search(context.Background(), job, func(s powhash.Solution) bool {
		fmt.Println(s.Nonce)
		return false
	})
	fmt.Println(err)
	// Output:
	// 3475
	// <nil>
}
