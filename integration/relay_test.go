package integration

import (
	"bufio"
	"io"
	"net"
	"sync"
	"testing"
)

// startRelay passes one connection on to the pool, with each of the miner's lines
// put through edit. It returns the address to mine on.
func startRelay(t *testing.T, p *pool, edit func(line string) string) string {
	t.Helper()
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var running sync.WaitGroup
	t.Cleanup(func() {
		listener.Close()
		running.Wait()
	})
	running.Go(func() {
		down, err := listener.Accept()
		if err != nil {
			return // the test ended first
		}
		defer down.Close()
		up, err := net.Dial("tcp4", p.address)
		if err != nil {
			t.Error(err)
			return
		}
		defer up.Close()
		running.Go(func() { _, _ = io.Copy(down, up) }) // until either side hangs up
		for lines := bufio.NewScanner(down); lines.Scan() && err == nil; {
			_, err = io.WriteString(up, edit(lines.Text())+"\n")
		}
	})
	return listener.Addr().String()
}
