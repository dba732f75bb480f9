package sensor

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/testing/conformance"
	"github.com/powhash/powhash/internal/waitgroup"
)

var (
	nan  = math.NaN()
	card = powhash.Device{Name: "card", PCI: "0000:0a:00.0"}
)

func noNVML() (*nvml, error) { return nil, errors.New("no such library") }

// tree writes files, given as "name=value", into the card's hwmon folder.
func tree(t *testing.T, files string) fs.FS {
	if runtime.GOOS == "windows" {
		t.Skip("a file's name cannot have a colon")
	}
	root := t.TempDir()
	for _, file := range strings.Fields(files) {
		name, value, _ := strings.Cut(file, "=")
		name = filepath.Join(root, card.PCI, "hwmon", name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(value+"\n"), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return os.DirFS(root)
}

func TestHwmon(t *testing.T) {
	for name, c := range map[string]struct {
		files string
		want  Reading
	}{
		"amdgpu": {"hwmon3/name=amdgpu hwmon3/temp1_input=61500 hwmon3/temp2_input=80000 hwmon3/power1_average=187250000 " +
			"hwmon3/power1_input=1 hwmon3/pwm1=102 hwmon3/fan1_input=1 hwmon3/fan1_max=3300", Reading{61.5, 187.25, 40}},
		"instant power": {"hwmon12/power1_input=35000000 hwmon12/pwm1=0", Reading{nan, 35, 0}},
		"tachometer":    {"hwmon0/fan1_input=825 hwmon0/fan1_max=3300 hwmon0/temp1_input=-5000", Reading{-5, nan, 25}},
		"nouveau":       {"hwmon0/name=nouveau hwmon0/pwm1=35", Reading{nan, nan, 35}},
		"xe":            {"hwmon1/name=xe hwmon1/temp2_input=48000 hwmon1/temp3_input=60000 hwmon1/fan1_input=900", Reading{48, nan, nan}},
		"i915's tiles":  {"hwmon10/name=i915_gt0 hwmon10/energy1_input=5 hwmon9/name=i915 hwmon9/temp1_input=50000", Reading{50, nan, nan}},
		"no numbers":    {"hwmon0/temp1_input=40000 hwmon0/power1_average= hwmon0/pwm1=Inf hwmon0/fan1_input=9 hwmon0/fan1_max=0", Reading{40, nan, nan}},
		"unreadable":    {"hwmon0/power1_average/folder=1 hwmon0/power1_input=2000000", Reading{nan, 2, nan}},
	} {
		got, err := machine{noNVML, tree(t, c.files)}.read(card)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
		if diff := cmp.Diff(c.want, got, cmpopts.EquateNaNs()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

// A counter is a card whose energy changes by a step between one reading and the next.
type counter struct {
	fstest.MapFS
	file        *fstest.MapFile
	value, step int
}

func (c *counter) ReadFile(name string) ([]byte, error) {
	if c.MapFS[name] == c.file {
		c.value += c.step
		c.file.Data = fmt.Appendln(nil, c.value)
	}
	return c.MapFS.ReadFile(name)
}

func TestPowerFromEnergy(t *testing.T) {
	for _, name := range []string{"energy1_input", "energy2_input"} {
		file := new(fstest.MapFile)
		files := &counter{fstest.MapFS{card.PCI + "/hwmon/hwmon2/" + name: file}, file, 900_000_000, 15_000_000}
		start := time.Now()
		got, err := machine{noNVML, files}.read(card)
		// The 15 joules came in at least a tenth of a second, and in at most the whole call.
		if least := 15 / time.Since(start).Seconds(); err != nil || !(got.Watts >= least && got.Watts <= 150) {
			t.Errorf("%s: %v, %v; want %v to 150 watts", name, got, err, least)
		}
		files.step = -1
		if got, err := (machine{noNVML, files}).read(card); !isFailure(got, err, "runs backwards") {
			t.Errorf("%s runs backwards: %v, %v", name, got, err)
		}
	}
}

// isFailure reports whether a result says that the card has a sensor, and why that gave nothing.
func isFailure(r Reading, err error, says string) bool {
	return r.isUnknown() && err != nil && !errors.Is(err, powhash.ErrUnavailable) && strings.Contains(err.Error(), says)
}

// A sleeper refuses to read its sensors, as amdgpu does while an idle card is suspended.
type sleeper struct{ fstest.MapFS }

func (s sleeper) ReadFile(name string) ([]byte, error) {
	if s.MapFS[name] != nil && !strings.HasSuffix(name, "/name") {
		return nil, &fs.PathError{Op: "read", Path: name, Err: fs.ErrPermission}
	}
	return s.MapFS.ReadFile(name)
}

// A miner stops watching a card that is ErrUnavailable, and would let this one overheat once it woke.
func TestSleepingCardHasASensor(t *testing.T) {
	files := fstest.MapFS{card.PCI + "/hwmon/hwmon0/name": {Data: []byte("amdgpu\n")}}
	if got, err := (machine{noNVML, sleeper{files}}).read(card); !errors.Is(err, powhash.ErrUnavailable) {
		t.Errorf("with only a name: %v, %v", got, err)
	}
	files[card.PCI+"/hwmon/hwmon0/temp1_input"] = &fstest.MapFile{Data: []byte("40000\n")}
	if got, err := (machine{noNVML, sleeper{files}}).read(card); !isFailure(got, err, "temp1_input: permission denied") {
		t.Errorf("%v, %v", got, err)
	}
}

func TestAddresses(t *testing.T) {
	m := machine{noNVML, tree(t, "hwmon0/temp1_input=1000")}
	for _, address := range []string{"0000:0a:00.0", "0000:0A:00.0", "00000000:0A:00.0", " 0000:0a:00.0\r\n"} {
		if got, err := m.read(powhash.Device{PCI: address}); err != nil || got.Celsius != 1 {
			t.Errorf("%q: %v, %v", address, got, err)
		}
	}
	for _, address := range []string{"", "0000:0b:00.0", "10000:0a:00.0", "*", "0000:0a:00.0/.", "x/../0000:0a:00.0", "\x1b[2J"} {
		got, err := m.read(powhash.Device{Name: "\x1b[2J", PCI: address})
		if !errors.Is(err, powhash.ErrUnavailable) || !got.isUnknown() || strings.Contains(err.Error(), "\x1b") {
			t.Errorf("%q: %v, %v", address, got, err)
		}
	}
	if _, err := Read(powhash.Device{}); !errors.Is(err, powhash.ErrUnavailable) {
		t.Errorf("the CPU: %v", err)
	}
}

// fakeNVML has a card whose functions give these statuses: its search, then its three sensors.
func fakeNVML(statuses [4]status) func() (*nvml, error) {
	give := func(s status, value uint32) func(uintptr, *uint32) status {
		return func(_ uintptr, to *uint32) status { *to = value; return s }
	}
	n := &nvml{
		ErrorString: func(status) string { return "its own words" },
		ByAddress:   func(string, *uintptr) status { return statuses[0] },
		Celsius:     func(card uintptr, _ int32, to *uint32) status { return give(statuses[1], 70)(card, to) },
		Milliwatts:  give(statuses[2], 250_500),
		FanPercent:  give(statuses[3], 55),
	}
	return func() (*nvml, error) { return n, nil }
}

func TestNVMLStatuses(t *testing.T) {
	files := fstest.MapFS{card.PCI + "/hwmon/hwmon0/temp1_input": {Data: []byte("1000\n")}}
	fromHwmon := Reading{1, nan, nan}
	for statuses, want := range map[[4]status]Reading{
		{}:                         {70, 250.5, 55},
		{0, 0, 0, errNotSupported}: {70, 250.5, nan},
		{0, 0, 999, 0}:             {70, nan, 55},
		{errNotFound}:              fromHwmon,
		{0, errNotSupported, errNotSupported, errNotSupported}: fromHwmon,
	} {
		got, err := machine{fakeNVML(statuses), files}.read(card)
		if err != nil {
			t.Errorf("%v: %v", statuses, err)
		}
		if diff := cmp.Diff(want, got, cmpopts.EquateNaNs()); diff != "" {
			t.Errorf("%v (-want +got):\n%s", statuses, diff)
		}
	}
	for _, statuses := range [][4]status{{errGPUIsLost}, {0, 0, errGPUIsLost, 0}} {
		got, err := machine{fakeNVML(statuses), files}.read(card)
		if !isFailure(got, err, "its own words (error 15)") {
			t.Errorf("a lost card, %v: %v, %v", statuses, got, err)
		}
	}
	if got, err := (machine{fakeNVML([4]status{0, 999, 999, errNotSupported}), fstest.MapFS{}}).read(card); !isFailure(got, err, "error 999") {
		t.Errorf("sensors that fail: %v, %v", got, err)
	}
	_, err := machine{fakeNVML([4]status{errNoPermission}), fstest.MapFS{}}.read(card)
	if !errors.Is(err, powhash.ErrUnavailable) || !strings.Contains(err.Error(), "error 4") {
		t.Errorf("without permission: %v", err)
	}
}

// The card must be at a steady load, or idle.
func TestBesideNvidiaSMI(t *testing.T) {
	if _, err := exec.LookPath("nvidia-smi"); err != nil {
		conformance.Skip(t, "nvml", err)
	}
	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
		if !strings.Contains(d.Name, "NVIDIA") {
			t.Skip("it is not NVIDIA's")
		}
		var readers waitgroup.Group
		var readings [4]Reading
		for i := range readings {
			readers.Go(func() {
				var err error
				if readings[i], err = Read(d); err != nil {
					t.Error(err)
				}
			})
		}
		readers.Wait()
		out, err := exec.Command("nvidia-smi", "--id="+d.PCI, "--query-gpu=temperature.gpu,power.draw,fan.speed", "--format=csv,noheader,nounits").Output()
		fields := strings.Split(string(out), ",")
		if err != nil || len(fields) != 3 {
			t.Fatalf("nvidia-smi: %q, %v", out, err)
		}
		t.Logf("%s: %v, and nvidia-smi says %s", d.PCI, readings, out)
		for _, r := range readings {
			for i, got := range []float64{r.Celsius, r.Watts, r.FanPercent} {
				want, err := strconv.ParseFloat(strings.TrimSpace(fields[i]), 64) // or [N/A]
				if math.IsNaN(got) != (err != nil) || math.Abs(got-want) > 3+want/4 {
					t.Errorf("%v, but nvidia-smi says %s", r, out)
				}
			}
		}
	})
}
