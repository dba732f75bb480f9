package integration

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"
)

// segwitHeight leaves room for templates that have a witness commitment, but whose blocks may have no witness.
const segwitHeight = 20

// startLitecoind starts a node on a new regtest chain, and the peer without which it gives no template.
func startLitecoind(t *testing.T) (n, peer *node) {
	t.Helper()
	listening := reserveAddress(t)
	n = runLitecoind(t, "litecoind", "-connect=0", "-listen", "-bind="+listening, "-bind="+reserveAddress(t)+"=onion", "-fallbackfee=0.001")
	peer = runLitecoind(t, "litecoind's peer", "-connect="+listening, "-listen=0", "-disablewallet")
	n.await("its peer", func() bool { return n.count("getconnectioncount") == 1 })
	return n, peer
}

func runLitecoind(t *testing.T, name string, flags ...string) *node {
	t.Helper()
	folder, rpc := t.TempDir(), reserveAddress(t)
	cmd := exec.Command("litecoind", slices.Concat(flags, []string{
		"-regtest", fmt.Sprint("-segwitheight=", segwitHeight), "-datadir=" + folder,
		"-dnsseed=0", "-discover=0", "-listenonion=0", "-upnp=0",
		"-rpcbind=" + rpc, "-rpcallowip=127.0.0.1", "-rpcuser=test", "-rpcpassword=test",
	})...)
	cmd.Env = append(os.Environ(), "HOME="+folder) // Debian's wrapper writes there
	n := &node{process: start(t, name, cmd), url: "http://test:test@" + rpc}
	n.await("the RPC server of "+name, func() bool { return n.call("getblockcount").Error == nil })
	n.requireLoopback()
	return n
}

// reserveAddress is for a program that cannot choose its own port. The socket is
// bound but does not listen, so that Linux gives the port only to who asks for it.
func reserveAddress(t *testing.T) string {
	t.Helper()
	fd, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	check(t, err)
	t.Cleanup(func() { _ = syscall.Close(fd) }) // nothing was written
	check(t, syscall.SetsockoptInt(fd, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1))
	check(t, syscall.Bind(fd, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}))
	bound, err := syscall.Getsockname(fd)
	check(t, err)
	return fmt.Sprint("127.0.0.1:", bound.(*syscall.SockaddrInet4).Port)
}
