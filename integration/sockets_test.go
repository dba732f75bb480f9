package integration

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// requireLoopback asks the kernel for the process's sockets, and wants 127.0.0.1
// at both ends of each.
func (p *process) requireLoopback() {
	p.t.Helper()
	loopback := fmt.Sprintf("%08X:", binary.NativeEndian.Uint32([]byte{127, 0, 0, 1}))
	const nobody = "00000000:0000" // the far end of a listener

	// The tables can skip a row while they change, so look until one is seen.
	p.await("a socket of "+p.name, func() bool {
		sockets := p.sockets()
		for _, s := range sockets {
			if !strings.HasPrefix(s.local, loopback) || !strings.HasPrefix(s.remote, loopback) && s.remote != nobody {
				p.t.Fatalf("%s has a socket that is not on 127.0.0.1: %+v", p.name, s)
			}
		}
		return len(sockets) > 0
	})
}

// A socket's addresses are in hex, as /proc gives them.
type socket struct {
	table, local, remote string
}

func (p *process) sockets() (sockets []socket) {
	p.t.Helper()
	proc := fmt.Sprint("/proc/", p.cmd.Process.Pid)
	open := map[string]bool{}
	descriptors, _ := filepath.Glob(proc + "/fd/*")
	for _, descriptor := range descriptors {
		if target, err := os.Readlink(descriptor); err == nil {
			open[target] = true
		}
	}
	for _, table := range []string{"tcp", "tcp6", "udp", "udp6"} {
		rows, err := os.ReadFile(proc + "/net/" + table)
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // a kernel may lack IPv6
			p.t.Fatal(err)
		}
		for row := range strings.Lines(string(rows)) {
			if f := strings.Fields(row); len(f) > 9 && open["socket:["+f[9]+"]"] {
				sockets = append(sockets, socket{table, f[1], f[2]})
			}
		}
	}
	return sockets
}
