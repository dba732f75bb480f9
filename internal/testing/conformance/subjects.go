// Package conformance is the test suite that every backend of every family goes
// through, on CPUs and devices alike. It needs no files, so a family's test
// binary can be carried to another machine.
//
// What a machine lacks is skipped by name. The environment variable
// POWHASH_REQUIRE lists, with commas, names whose skip is a failure: those of
// backends, "opencl", "cuda", "nvrtc", "nvml", "oclgrind" and "public-vectors". The tests
// named "cards" and "compilers" run only if they are required.
package conformance

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/cuda"
	"github.com/powhash/powhash/internal/cpu"
	"github.com/powhash/powhash/internal/driver"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/testing/drivertest"
	"github.com/powhash/powhash/opencl"
)

// Skip skips the test for want of the named thing, unless that is required.
func Skip(t testing.TB, name string, reason any) {
	t.Helper()
	if required(name) {
		t.Fatalf("%s is required: %v", name, reason)
	}
	t.Skipf("no %s: %v", name, reason)
}

func required(name string) bool {
	return slices.Contains(strings.Split(os.Getenv("POWHASH_REQUIRE"), ","), name)
}

func skipUnlessRequired(t testing.TB, name string) {
	t.Helper()
	if !required(name) {
		t.Skipf("POWHASH_REQUIRE does not name %s", name)
	}
}

// A subject is one way to run an algorithm, or the reason that it cannot be had.
type subject struct {
	name      string
	algorithm powhash.Algorithm
	config    powhash.Config
	missing   error
}

func (s subject) onDevice() bool { return s.config.Device != powhash.Device{} }

func (s subject) skipIfMissing(t testing.TB) {
	t.Helper()
	if s.missing != nil {
		Skip(t, s.name, s.missing)
	}
}

// Open returns a Hasher that is closed when the test ends.
func Open(t testing.TB, a powhash.Algorithm, c powhash.Config) powhash.Hasher {
	t.Helper()
	h, err := a.New(context.Background(), c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { closeSound(t, h) })
	return h
}

// OpenReady returns a Hasher that has built all that a height needs. At the start of an epoch it
// builds nothing further, which would disturb a measurement; after Prepare it would.
func OpenReady(t testing.TB, a powhash.Algorithm, c powhash.Config, height uint64) powhash.Hasher {
	t.Helper()
	h := Open(t, a, c)
	work := powhash.Work{Header: make([]byte, engine.SpecOf(a).Headers[0].Size), Height: height}
	if a.UsesHeight() {
		Solve(t, h, powhash.Job{Work: work, Target: Hardest, Count: 1})
	}
	return h
}

func closeSound(t testing.TB, h powhash.Hasher) {
	t.Helper()
	if err := h.Close(); err != nil {
		t.Errorf("Close: %v", err)
	}
	if faults := h.Info().Faults; faults > 0 {
		t.Errorf("the device reported %d wrong hits", faults)
	}
}

// cpuSubjects returns each backend as a user would get it.
func cpuSubjects(a powhash.Algorithm, c powhash.Config) (list []subject) {
	for _, c.Backend = range a.Backends() {
		list = append(list, subject{name: c.Backend, algorithm: a, config: c})
	}
	return list
}

// widthSubjects returns each backend at each of its widths, with the kernels of a core.
func widthSubjects(a powhash.Algorithm, c powhash.Config, core cpu.Core) (list []subject) {
	spec := onCore(*engine.SpecOf(a), core)
	for _, b := range spec.Backends(core) {
		c.Backend = b.Name
		for i := range max(len(b.Widths), 1) {
			name, narrowed := b.Name, withDirtyScratch(b)
			if len(b.Widths) > 1 {
				name = fmt.Sprintf("%s-x%d", b.Name, b.Widths[i])
				narrowed.Widths = b.Widths[i : i+1]
			}
			spec.Backends = func(cpu.Core) []engine.Backend { return []engine.Backend{narrowed} }
			algorithm := engine.NewAlgorithm(a, spec)
			list = append(list, subject{name: name, algorithm: &algorithm, config: c})
		}
	}
	return list
}

// onCore returns a Spec whose self-test takes a core's kernels, whatever this machine is.
func onCore(spec engine.Spec, core cpu.Core) engine.Spec {
	if selfTest := spec.SelfTest; selfTest != nil {
		spec.SelfTest = func() (engine.Spec, engine.Answer) {
			quick, known := selfTest()
			backends := quick.Backends(core)
			quick.Backends = func(cpu.Core) []engine.Backend { return backends }
			return quick, known
		}
	}
	return spec
}

func withDirtyScratch(b engine.Backend) engine.Backend {
	newKernel := b.New
	b.New = func(width int, scratch []byte) engine.Kernel {
		for i := range min(len(scratch), 64<<20) {
			scratch[i] = byte(i>>2 | 0x81)
		}
		return newKernel(width, scratch)
	}
	return b
}

func isEmulator(d powhash.Device) bool { return strings.Contains(d.Name, "Oclgrind") }

// driverDevices lists each driver's first GPU, or else its first device, or why it has none.
var driverDevices = sync.OnceValue(func() []subject {
	first := func(name string, list func() ([]powhash.Device, error)) subject {
		found, err := list()
		found = slices.DeleteFunc(found, isEmulator)
		if len(found) > 0 {
			if found[0].GPU {
				// Left open, since a GPU takes most of a second to open and each test does so.
				_, _ = driver.Open(found[0])
			}
			return subject{name: name, config: powhash.Config{Device: found[0]}}
		}
		if err == nil {
			err = fmt.Errorf("%s lists only an emulator", name)
		}
		return subject{name: name, missing: err}
	}
	return []subject{driver.OpenCL: first("opencl", opencl.Devices), driver.CUDA: first("cuda", cuda.Devices)}
})

// devices lists driverDevices, and then the same in disguise, as each card that POWHASH_CARDS
// names. Each call makes new disguises, so that parallel tests do not share one card's memory.
func devices() []subject {
	byDialect := driverDevices()
	list := slices.Clone(byDialect)
	for _, name := range strings.FieldsFunc(os.Getenv("POWHASH_CARDS"), func(r rune) bool { return r == ',' }) {
		if name == "plain" {
			list = append(list, byDialect[driver.OpenCL].as(name, drivertest.Plain))
		} else {
			card := drivertest.CardNamed(name)
			list = append(list, byDialect[card.Dialect].as(name, card.On))
		}
	}
	return list
}

// as returns the subject with its device in disguise.
func (s subject) as(name string, disguise func(powhash.Device) powhash.Device) subject {
	if s.missing == nil {
		s.name, s.config.Device = name, disguise(s.config.Device)
	}
	return s
}

func deviceSubjects(a powhash.Algorithm, c powhash.Config) []subject {
	list := devices()
	for i := range list {
		c.Device = list[i].config.Device
		list[i].algorithm, list[i].config = a, c
	}
	return list
}

// EachDevice runs a subtest on a device of each driver.
func EachDevice(t *testing.T, test func(*testing.T, powhash.Device)) {
	for _, s := range devices() {
		t.Run(s.name, func(t *testing.T) {
			s.skipIfMissing(t)
			test(t, s.config.Device)
		})
	}
}

// Long reports whether POWHASH_LONG asks for the tests that take gigabytes or
// minutes. CI sets it, and -short overrides it.
func Long() bool { return os.Getenv("POWHASH_LONG") != "" && !testing.Short() }

// SkipUnlessLong skips a test that is too costly for a plain go test.
func SkipUnlessLong(t testing.TB, cost string) {
	t.Helper()
	if !Long() {
		t.Skipf("%s; set POWHASH_LONG=1 to run it", cost)
	}
}
