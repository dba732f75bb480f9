// Bench measures hash rates, and prints them as a table or as JSON.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/examples/internal/cli"
)

const help = `
bench measures hash rates. With no -backend or -device it tries every CPU
backend but the reference, and every GPU. Lists are separated by commas.
For a search on a GPU that has a sensor, it also gives watts and hashes a joule.`

// A row is one line of the output. Rates are in hashes a second.
type row struct {
	Algorithm string   `json:"algorithm"`
	Backend   string   `json:"backend"`
	Device    string   `json:"device,omitempty"`
	Threads   int      `json:"threads,omitempty"`
	Height    uint64   `json:"height,omitempty"`
	Search    cli.Rate `json:"search,omitempty"`
	Batch     cli.Rate `json:"batch,omitempty"`
	Hash      cli.Rate `json:"hash,omitempty"`

	// These are of the search, on a GPU that reports its power.
	Watts          float64 `json:"watts,omitempty"`
	HashesPerJoule float64 `json:"hashes_per_joule,omitempty"`
}

// remarks ends a line of the table.
func (r row) remarks() string {
	if r.Watts == 0 {
		return r.Device
	}
	perJoule := strings.TrimSuffix(cli.Rate(r.HashesPerJoule).String(), "/s") + "/J"
	return fmt.Sprintf("%s, %.0f W, %s", r.Device, r.Watts, perJoule)
}

type options struct {
	algorithms, backends, devices, modes string
	coin                                 *cli.CoinParams
	config                               powhash.Config
	threads                              []int
	height                               uint64
	duration                             time.Duration
	json                                 bool
}

func main() {
	cli.Main(func(ctx context.Context, args []string) error { return run(ctx, args, os.Stdout, cli.Terminal()) })
}

func run(ctx context.Context, args []string, out, terminal io.Writer) error {
	o := options{threads: []int{0}}
	flags := cli.Flags("bench", help)
	flags.StringVar(&o.algorithms, "algorithm", "sha256d", "a `list` of algorithms")
	flags.StringVar(&o.backends, "backend", "", "a `list` of CPU backends; auto is the fastest")
	flags.StringVar(&o.devices, "device", "", "a `list` of cpu, gpus, cuda, opencl, or names that examples/devices lists")
	flags.StringVar(&o.modes, "mode", "search,batch", "a `list` of search, batch, and hash for one at a time")
	flags.DurationVar(&o.duration, "time", time.Second, "the least time to measure each rate for")
	flags.Func("height", "the block `height`, for ProgPoW and Ethash (default 0)", cli.Number(&o.height))
	flags.BoolVar(&o.json, "json", false, "print a JSON object on each line")
	flags.Func("lookup-gap", "scrypt's lookup `gap` on a device (default automatic)", cli.Number(&o.config.LookupGap))
	flags.DurationVar(&o.config.LaunchTime, "launch-time", 0, "the time of one launch on a device (default 30ms)")
	o.coin = cli.CoinFlags(flags)
	flags.Func("threads", "a `list` of numbers of CPU threads (default one for each core)", o.setThreads)
	cli.RigFlags(flags, &o.config)
	cli.AddShortNames(flags)
	if err := cmp.Or(cli.Parse(flags, args), cli.RefuseEmpty(flags, "algorithm", "backend", "device", "mode")); err != nil {
		return err
	}
	progress := &cli.ProgressLine{Terminal: terminal}
	o.config.Progress = progress.ShowBuild
	trials, err := o.trials()
	if err != nil {
		return err
	}

	const columns = "%-20s  %-15s  %7v  %11v  %11v  %11v  %s"
	show := func(cells ...any) { fmt.Fprintln(out, strings.TrimRight(fmt.Sprintf(columns, cells...), " ")) }
	if !o.json {
		show("ALGORITHM", "BACKEND", "THREADS", "SEARCH", "BATCH", "HASH", "")
	}
	var failures error
	for _, t := range trials {
		r, err := t.measure(ctx, &o, progress)
		switch {
		case ctx.Err() != nil:
			return errors.Join(failures, errors.New("interrupted"))
		case err != nil:
			failures = errors.Join(failures, err)
		case o.json:
			failures = errors.Join(failures, json.NewEncoder(out).Encode(r))
		default:
			show(r.Algorithm, r.Backend, orDash(r.Threads), orDash(r.Search), orDash(r.Batch), orDash(r.Hash), r.remarks())
		}
	}
	return failures
}

func orDash[T int | cli.Rate](v T) any {
	if v == 0 {
		return "-"
	}
	return v
}

// trials checks the options, and lists what to measure.
func (o *options) trials() (trials []trial, err error) {
	if o.duration <= 0 {
		return nil, errors.New("-time must be positive")
	}
	o.modes = strings.ToLower(o.modes)
	for _, mode := range cli.List(o.modes) {
		if !slices.Contains([]string{"search", "batch", "hash"}, mode) {
			return nil, fmt.Errorf("unknown mode %q: give search, batch or hash", mode)
		}
	}
	devices, err := cli.FindDevices(o.devices)
	if err != nil {
		return nil, err
	}
	everything := o.backends == "" && o.devices == ""
	if everything {
		devices = cli.GPUs()
	}

	for _, name := range cli.List(o.algorithms) {
		t := trial{config: o.config}
		if t.algorithm, err = o.coin.Lookup(name); err != nil {
			return nil, err
		}
		backends := cli.List(strings.ToLower(o.backends))
		if everything {
			backends = slices.DeleteFunc(t.algorithm.Backends(), func(name string) bool { return name == "reference" })
		}
		for _, t.config.Backend = range backends {
			if t.config.Backend == "auto" {
				t.config.Backend = ""
			}
			trials = append(trials, t.withThreads(o.threads)...)
		}
		t.config.Backend = ""
		for _, t.config.Device = range devices {
			trials = append(trials, t.withThreads(o.threads)...)
		}
	}
	return trials, nil
}

// withThreads returns a trial for each number of threads, or on a device for just the first.
func (t trial) withThreads(counts []int) (trials []trial) {
	if t.config.Device != (powhash.Device{}) {
		counts = counts[:1]
	}
	for _, t.config.Threads = range counts {
		trials = append(trials, t)
	}
	return trials
}

func (o *options) setThreads(list string) error {
	items := cli.List(list)
	if len(items) == 0 {
		return errors.New("want numbers, such as 1,2,4")
	}
	o.threads = make([]int, len(items))
	for i, item := range items {
		if err := cli.Number(&o.threads[i])(item); err != nil {
			return err
		}
	}
	return nil
}
