package integration

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"syscall"
	"testing"
	"time"
)

// patience is far more than any step needs, for the sake of a busy machine.
const patience = 2 * time.Minute

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// installed returns the path of something that the run script has put in place.
func installed(t *testing.T, path string) string {
	t.Helper()
	cache := os.Getenv("POWHASH_INTEGRATION")
	if cache == "" {
		t.Fatal("start these tests with integration/run")
	}
	return filepath.Join(cache, path)
}

// A process is a program that ends with its test.
type process struct {
	t              *testing.T
	name           string
	cmd            *exec.Cmd
	stdout, stderr transcript
	exited         chan struct{}
}

type transcript struct {
	mu   sync.Mutex
	text []byte
}

func (s *transcript) Write(b []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.text = append(s.text, b...)
	return len(b), nil
}

// lines returns the lines that are complete.
func (s *transcript) lines() []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text[:bytes.LastIndexByte(s.text, '\n')+1]
}

func (s *transcript) tail() []byte {
	text := s.lines()
	return text[max(len(text)-2000, 0):]
}

func start(t *testing.T, name string, cmd *exec.Cmd) *process {
	t.Helper()
	p := &process{t: t, name: name, cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &p.stdout, &p.stderr
	// Cleanups do not run if the tests time out or are killed.
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = cmd.Wait() // the outcome is in cmd.ProcessState
		close(p.exited)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // it may have ended already
		<-p.exited
		if t.Failed() {
			t.Logf("the last output of %s:\n%s\n%s", name, p.stdout.tail(), p.stderr.tail())
		}
	})
	return p
}

// await polls until done holds, and fails if the process ends first.
func (p *process) await(what string, done func() bool) {
	p.t.Helper()
	for deadline := time.After(patience); !done(); {
		select {
		case <-p.exited:
			p.t.Fatalf("waiting for %s: %s ended with %v", what, p.name, p.cmd.ProcessState)
		case <-deadline:
			p.t.Fatalf("waited %v for %s", patience, what)
		case <-time.After(25 * time.Millisecond):
		}
	}
}

// awaitOutput returns the first group of a pattern, once it has been printed.
func (p *process) awaitOutput(pattern string) string {
	p.t.Helper()
	var match [][]byte
	re := regexp.MustCompile(pattern)
	p.await(pattern, func() bool {
		match = re.FindSubmatch(p.stdout.lines())
		return match != nil
	})
	return string(match[1])
}
