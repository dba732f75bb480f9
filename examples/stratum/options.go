package main

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"math"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/examples/internal/cli"
	"github.com/powhash/powhash/sha256d"
)

const help = `
usage: stratum -a ALGORITHM -o URL -u USER [flags]

stratum mines on a pool until it is interrupted.`

type options struct {
	algorithm      powhash.Algorithm
	pool           endpoint
	user, password string
	multiplier     float64          // or zero for the algorithm's usual
	configs        []powhash.Config // one for each Hasher
	statusEvery    time.Duration
}

type endpoint struct {
	host, port string
	tls        *tls.Config // nil for plain TCP
}

func parseOptions(args []string) (o options, err error) {
	var cpu powhash.Config
	flags := cli.Flags("stratum", help)
	algorithm := flags.String("a", "", "the `algorithm`, as examples/devices lists it")
	pool := flags.String("o", "", "the pool's `URL`: stratum+tcp://HOST:PORT or stratum+ssl://HOST:PORT")
	flags.StringVar(&o.user, "u", "", "the `user`, which is often an address")
	flags.StringVar(&o.password, "p", "x", "the `password`")
	flags.Func("t", "CPU `threads` (default one for each core)", cli.Number(&cpu.Threads))
	devices := flags.String("d", "cpu", "a `list` of what to mine on: cpu, gpus, or names that examples/devices lists")
	flags.Float64Var(&o.multiplier, "m", 0, "the `multiplier` by which the pool's difficulty 1 is easier than Bitcoin's (default the algorithm's usual)")
	flags.StringVar(&cpu.CacheDir, "cache", "", "a `folder` for light caches and compiled kernels")
	flags.BoolVar(&cpu.FullDataset, "full-dataset", false, "hold ProgPoW's whole dataset to mine on the CPU")
	flags.Func("max-memory", "host memory for hashing, in `bytes` (default 2 GiB)", cli.Number(&cpu.MaxMemory))
	authority := flags.String("ca", "", "a PEM `file` of certificates to trust in place of the system's")
	flags.DurationVar(&o.statusEvery, "status", 10*time.Second, "the `time` between status lines")
	if err := cli.Parse(flags, args); err != nil {
		return o, err
	}

	switch {
	case *algorithm == "" || *pool == "" || o.user == "":
		return o, errors.New("give an algorithm with -a, a pool with -o and a user with -u; try -h")
	case !(o.multiplier >= 0) || math.IsInf(o.multiplier, 1):
		return o, errors.New("-m must be a positive number")
	case o.statusEvery <= 0:
		return o, errors.New("-status must be positive")
	}
	if o.algorithm, err = powhash.Lookup(*algorithm); err != nil {
		return o, err
	}
	if o.pool, err = parseEndpoint(*pool, *authority); err != nil {
		return o, err
	}
	o.configs, err = parseDevices(*devices, cpu)
	return o, err
}

// targetAt returns the target of one of the pool's difficulties.
func (o *options) targetAt(difficulty float64) (powhash.Target, error) {
	if o.multiplier != 0 {
		return sha256d.Bitcoin.Diff1().AtDifficulty(difficulty / o.multiplier)
	}
	return o.algorithm.Diff1().AtDifficulty(difficulty)
}

func parseEndpoint(text, authority string) (e endpoint, err error) {
	if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
		text = "stratum+tcp://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || !validPort(u.Port()) || u.User != nil {
		return e, fmt.Errorf("-o: %q is not of the form stratum+tcp://HOST:PORT", text)
	}
	e = endpoint{host: u.Hostname(), port: u.Port()}
	switch strings.TrimPrefix(u.Scheme, "stratum+") {
	case "tcp", "stratum":
		if authority != "" {
			return e, errors.New("-ca needs a pool with stratum+ssl://")
		}
		return e, nil
	case "ssl", "tls", "tcps":
		e.tls = &tls.Config{ServerName: e.host}
	default:
		return e, fmt.Errorf("-o: %q is neither stratum+tcp nor stratum+ssl", u.Scheme)
	}
	if authority != "" {
		pem, err := os.ReadFile(authority)
		if err != nil {
			return e, fmt.Errorf("-ca %q: %w", authority, errors.Unwrap(err))
		}
		if e.tls.RootCAs = x509.NewCertPool(); !e.tls.RootCAs.AppendCertsFromPEM(pem) {
			return e, fmt.Errorf("-ca %q: no certificate in PEM form", authority)
		}
	}
	return e, nil
}

// parseDevices returns a Config for each piece of hardware, however often it is named.
func parseDevices(list string, cpu powhash.Config) (configs []powhash.Config, err error) {
	var devices []powhash.Device // the zero Device is the CPU
	for _, name := range cli.List(strings.ToLower(list)) {
		found := []powhash.Device{{}}
		switch name {
		case "cpu":
		case "gpus":
			if found = cli.GPUs(); len(found) == 0 {
				return nil, errors.New("-d: there is no GPU; examples/devices says why")
			}
		default:
			if found[0], err = cli.FindDevice(name); err != nil {
				return nil, err
			}
		}
		devices = append(devices, found...)
	}
	for _, d := range cli.Distinct(devices) {
		config := cpu
		config.Device = d
		configs = append(configs, config)
	}
	if len(configs) == 0 {
		return nil, errors.New("-d names nothing to mine on")
	}
	return configs, nil
}

func validPort(port string) bool {
	n, err := strconv.ParseUint(port, 10, 16)
	return err == nil && n > 0
}
