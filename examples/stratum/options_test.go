package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/powhash/powhash"
)

// words splits a command line, in which ~ is a space inside a word.
func words(line string) []string {
	args := strings.Fields(line)
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], "~", " ")
	}
	return args
}

func TestCommandLinesAsPoolsGiveThem(t *testing.T) {
	for line, want := range map[string]string{
		"--algo=scrypt --url=stratum+tcp://a:1 --user=w.1 --pass=d=8 --threads=2": "scrypt w.1 d=8 a:1",
		"-a scryptn2 -o a:1 -O w:p:q":                                                                "scrypt:1048576 w p:q a:1",
		"-a scrypt -N 2048 -R 1 -o a:1 -u w -p -x":                                                   "scrypt:2048 w -x a:1",
		"-a yespowerSUGAR -o stratum+tcps://a:1 -u w --cpu-priority 0 -q":                            "yespowersugar w x a:1 tls",
		"-ayespower -ostratum+tcp://a:1/#xnsub -uw -pc=BELL,zap=BELL -t4":                            "yespower w c=BELL,zap=BELL a:1",
		"-a yescrypt -N 4096 -R 32 -K WaviBanana -o a:1 -u w --api-bind=0":                           "yescryptr32 w x a:1",
		"-a yespower -K Let~the~quest~begin -o a:1 -u w --no-longpoll -r -1 -b0":                     "yespoweradvc w x a:1",
		"--algo yespower --param-n 2048 --param-r 32 --param-key LTNCGYES -o a:1 -u w --timeout 120": "yespowerltncg w x a:1",
		"-a yenten -o a:1 -u w -qD --cpu-affinity 0":                                                 "yescryptr16 w x a:1",
		"-a bitzeny -o a:1 -qu w -Dpq --thread 2":                                                    "yescryptr8 w q a:1",

		"-a ethash -o stratum1+tcp://0xabc@a:1/rig7":                 "ethash 0xabc/rig7 x a:1",
		"-a ethash -o stratum1+tcp://0xabc.rig@a:1/jo%40example.org": "ethash 0xabc.rig/jo@example.org x a:1",
		"-a ethash -o a:1/rig7 -u 0xabc":                             "ethash 0xabc/rig7 x a:1",
		"-a ethash -o 0xabc@a:1/ -o 0xabc@b:2/#xnsub":                "ethash 0xabc x a:1 0xabc x b:2",
		"-a ethash -o stratums://jo%2edoe%40example.org:p%3aq@a:1":   "ethash jo.doe@example.org p:q a:1 tls",
		"-a kawpow -o STRATUMSS://w+1:100%@a:1":                      "kawpow w+1 100% a:1 tls",
		"-a etchash -o stratum2+tls12://a:1 -u w%2e -p %40":          "etchash w%2e %40 a:1 tls",
		"-a sha256d -o w%2erig:p%41ss@a:1":                           "sha256d w.rig p%41ss a:1",

		"-a sha256d -o stratum+tcp://w.rig:s@c/r#t@a:1":            "sha256d w.rig s@c/r#t a:1",
		"-a sha256d -o w@[::1]:1 -p q":                             "sha256d w q [::1]:1",
		"-a sha256d -u old -u w -o a:1":                            "sha256d w x a:1",
		"-a sha256d -o a:1 -u v -o b:2 -u w":                       "sha256d v x a:1 w x b:2",
		"-a sha256d -o a:1 -o tls://b:2 -u w -p q":                 "sha256d w q a:1 w q b:2 tls",
		"-a sha256d -u w -o a:1 -p p -o b:2 -p q -o stratum://c:3": "sha256d w p a:1 w q b:2 w x c:3",
		"-a sha256d -o v:p@a:1 -o b:2 -u w -p q":                   "sha256d v p a:1 w q b:2",
	} {
		o, err := parseOptions(words(line))
		if err != nil {
			t.Errorf("%s: %v", line, err)
			continue
		}
		got := o.algorithm.Name()
		for _, p := range o.client.Pools {
			got += fmt.Sprintf(" %s %s %v", p.User, p.Password, p)
			if p.TLS != nil {
				got += " tls"
			}
		}
		if got != want {
			t.Errorf("%s gives %s, want %s", line, got, want)
		}
	}
}

func TestSettings(t *testing.T) {
	const base = "-a scrypt -o a:1 -u w "
	o, err := parseOptions(words(base + "-max-memory 4G -t3 -T 120 --quiet"))
	if err != nil || o.configs[0].MaxMemory != 4<<30 || o.configs[0].Threads != 3 || o.client.Times.Silence != 2*time.Minute || !strings.Contains(fmt.Sprint(o.notes), "ignoring -quiet: -status") {
		t.Errorf("%+v, %v", o, err)
	}
	o, err = parseOptions(words(base + "-qD --thread 2 --cpu-affinity=0 --max-temp=80C"))
	if err != nil || o.configs[0].Threads != 2 || o.configs[0].CPUs != nil || o.heat.maxCelsius != 80 || len(o.notes) != 3 {
		t.Errorf("%+v, %v", o, err)
	}
	for _, text := range []string{"-1", "NaN", "176", "80F", ""} {
		if celsius(new(float64))(text) == nil {
			t.Errorf("-max-temp takes %q", text)
		}
	}
	for flags, want := range map[string]powhash.Target{
		"": {2: 0xff, 3: 0xff}, "-m 1": {4: 0xff, 5: 0xff}, "-f 0x100": {1: 0xff, 2: 0xff}, "--diff-multiplier=256": {3: 0xff, 4: 0xff},
	} {
		o, err := parseOptions(words(base + flags))
		if got, _ := o.client.Scale.Target(1); err != nil || got != want || o.client.Scale.Difficulty(want) != 1 {
			t.Errorf("with %q, difficulty 1 is %v: %v", flags, got, err)
		}
	}
}

func TestBadOptions(t *testing.T) {
	const good = "-a scrypt -o a:1 -u me "
	for line, says := range map[string]string{
		"-a scrypt -u me":                        "a pool with -o",
		"-a scrypt -o a:1":                       "give a user",
		good + "-o stratum+tcp://me:secret@a":    "pool 2: -o is not of the form",
		good + "-o stratum+tcp://me:secret":      "not of the form",
		good + "-o http://me:secret@a:1":         `"http" is neither`,
		good + "-o stratum2+tcp://a:1":           "in which scrypt is not mined",
		good + "-o b:2 -u you -o c:3":            "pool 3: give a user",
		"-a scrypt -u me -o a:1 -u you -o b:2":   "put each -u after",
		good + "-O secret":                       "USER:PASSWORD",
		good + "-u " + strings.Repeat("u", 1025): "over the limit",
		good + "-a x11":                          "unknown algorithm",
		good + "-a yespower -N 1000":             "N is 1000",
		good + "-a sha256d -N 1024":              "takes no -param-n",
		good + "-K key":                          "no key",
		good + "-m NaN":                          "-m must be",
		good + "-d cpu,tpu":                      `no device "tpu"`,
		good + "-d ,":                            "nothing to mine on",
		good + "-p my secret":                    "unexpected argument, number 9",
		good + "--proxy=me:secret@a:1":           "straight to -url",
		good + "-psecret secret":                 "unexpected argument",
		good + "-thread 2":                       `no flag "-thread"`,
		good + "--benchmark":                     "examples/bench",
		good + "-U":                              `no flag "-U"`,
		good + "-ssl":                            `no flag "-ssl"`,
		good + "--param 2":                       `no flag "-param"`,
		good + "-xme:secret@a":                   "straight to -url",
		good + "-a yespowerr16 -N 2048":          "has parameters of its own",
		good + "-R 10":                           "has an r of 1",
		good + "-o b:2/secret":                   "takes no path",
		good + "-o me@b:2/secret/jo@example.org": "write @ as %40",
	} {
		if _, err := parseOptions(words(line)); err == nil || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%.80s gives %v, want %s", line, err, says)
		}
	}
}
