package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/examples/internal/cli"
	"github.com/powhash/powhash/examples/stratum/internal/pool"
	"github.com/powhash/powhash/sensor"
	"github.com/powhash/powhash/sha256d"
)

const help = `
usage: stratum -a ALGORITHM -o URL -u USER [-o BACKUP [-u USER]]... [flags]

stratum mines on the first pool that is working, until it is interrupted. A user or
password belongs to the pool before it or, if given once, to all.

A URL is stratum+tcp://[USER[:PASSWORD]@]HOST:PORT, or stratum+ssl:// for TLS.
For Ethash and Etchash it finds out the pool's dialect, unless the URL begins with
stratum1+ for ETHPROXY or stratum2+ for EthereumStratum/1.0.0.

It also takes most of cpuminer-opt's spellings, such as --algo=scrypt, --cert and -t4.`

type options struct {
	algorithm   powhash.Algorithm
	configs     []powhash.Config // one for each Hasher
	client      pool.Config
	heat        heatOptions
	statusEvery time.Duration
	notes       []string // lines for the log about flags that are ignored
}

func parseOptions(args []string) (o options, err error) {
	var cpu powhash.Config
	var multiplier float64
	o.client = pool.Config{Scale: pool.Scale{Factor: 1}, Times: pool.UsualTimes}
	o.heat = heatOptions{every: 2 * time.Second, read: sensor.Read}
	scale := &o.client.Scale
	flags := cli.Flags("stratum", help)
	algorithm := flags.String("algorithm", "", "the `name` of the hash, as examples/devices lists it")
	coin := cli.CoinFlags(flags)
	pools := poolFlags(flags)
	devices := flags.String("device", "cpu", "a `list` of what to mine on: cpu, gpus, or names that examples/devices lists")
	flags.StringVar(&cpu.Backend, "backend", "", "the `name` of a CPU backend (default the fastest)")
	cli.SearchFlags(flags, &cpu)
	flags.Float64Var(&multiplier, "multiplier", 0, "the `multiplier` by which the pool's difficulty 1 is easier than Bitcoin's (default the algorithm's usual)")
	flags.Func("diff-factor", "divide the pool's difficulties by this `factor`", positive(func(f float64) { scale.Factor = f }))
	flags.Func("diff-multiplier", "multiply the pool's difficulties by this `factor`", positive(func(f float64) { scale.Factor = 1 / f }))
	flags.Func("suggest-difficulty", "ask the pool for this `difficulty`", positive(func(d float64) { o.client.Suggestion = d }))
	flags.DurationVar(&o.statusEvery, "status", 10*time.Second, "the `time` between status lines")
	flags.Func("timeout", "reconnect after this `time` without a message, in seconds or with a unit (default 5m)", seconds(&o.client.Times.Silence))
	flags.BoolVar(&o.client.DumpProtocol, "protocol-dump", false, "log every message, without the password")
	flags.BoolVar(&o.client.NoExtranonce, "no-extranonce", false, "do not send mining.extranonce.subscribe")
	flags.BoolVar(&o.client.SharesOnly, "shares-only", false, "keep to the pool's difficulty even where a block is easier, as on regtest")
	flags.Func("max-temp", "pause a card while it is hotter than this many `degrees` Celsius (default no limit)", celsius(&o.heat.maxCelsius))
	cli.AddShortNames(flags)
	cli.Alias(flags, "m", "multiplier")
	cli.Alias(flags, "P", "protocol-dump")
	if o.notes, err = parseLikeCPUMiner(flags, args); err != nil {
		return o, err
	}

	switch {
	case *algorithm == "" || !pools.given():
		return o, errors.New("give an algorithm with -a, a pool with -o and a user with -u; try -h")
	case !(multiplier >= 0) || math.IsInf(multiplier, 1):
		return o, errors.New("-m must be a positive number")
	case o.statusEvery <= 0:
		return o, errors.New("-status must be positive")
	}
	if o.algorithm, err = coin.Lookup(*algorithm); err != nil {
		return o, err
	}
	o.client.Algorithm, scale.Diff1 = o.algorithm.Name(), o.algorithm.Diff1()
	if multiplier != 0 {
		scale.Diff1, scale.Factor = sha256d.Bitcoin.Diff1(), scale.Factor*multiplier
	}
	if _, err := scale.Target(1); err != nil {
		return o, fmt.Errorf("the multiplier or factor leaves difficulty 1 without a target: %w", err)
	}
	var poolsErr error
	o.client.Pools, poolsErr = pools.parse(o.algorithm)
	o.configs, err = parseDevices(*devices, cpu)
	return o, cmp.Or(poolsErr, err)
}

// parseDevices returns a Config for each piece of hardware, however often it is named.
func parseDevices(list string, cpu powhash.Config) (configs []powhash.Config, err error) {
	devices, err := cli.FindDevices(list)
	if err != nil {
		return nil, err
	}
	for _, d := range cli.Distinct(devices) {
		config := cpu
		if d != (powhash.Device{}) {
			config.Device, config.Backend, config.CPUs = d, "", nil
		}
		configs = append(configs, config)
	}
	if len(configs) == 0 {
		return nil, errors.New("-device names nothing to mine on")
	}
	return configs, nil
}

func positive(set func(float64)) func(string) error {
	return func(text string) error {
		f, err := strconv.ParseFloat(text, 64)
		if n, intErr := strconv.ParseUint(text, 0, 64); err != nil && intErr == nil {
			f, err = float64(n), nil // such as 0x100
		}
		if err != nil || !(f > 0) || math.IsInf(f, 1) {
			return errors.New("want a positive number")
		}
		set(f)
		return nil
	}
}

// celsius reads a limit such as 80 or 80C. As for cpuminer-opt, 0 is none.
func celsius(limit *float64) func(string) error {
	return func(text string) (err error) {
		*limit, err = strconv.ParseFloat(strings.TrimRight(strings.TrimSpace(text), "°Cc "), 64)
		// No card survives a higher limit, so that would be a slip, or Fahrenheit.
		if err != nil || !(*limit >= 0 && *limit <= 125) {
			return errors.New("want degrees Celsius, from 0 to 125")
		}
		return nil
	}
}

// seconds reads a time whose unit may be left out, as it is for cpuminer-opt.
func seconds(d *time.Duration) func(string) error {
	return func(text string) (err error) {
		*d, err = time.ParseDuration(text)
		if err != nil {
			*d, err = time.ParseDuration(text + "s")
		}
		if err != nil || *d <= 0 {
			return errors.New("want a positive time, such as 300 or 5m")
		}
		return nil
	}
}
