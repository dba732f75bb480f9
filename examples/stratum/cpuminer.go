package main

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// synonyms are cpuminer-opt's names for flags that have another name here.
var synonyms = map[string]string{
	"algo": "algorithm", "key": "param-key", "cert": "ca", "T": "timeout",
	"f": "diff-factor", "diff": "diff-factor", "protocol": "protocol-dump",
}

// A foreignFlag is a flag of cpuminer-opt that has no meaning here.
type foreignFlag struct {
	names    string
	hasValue bool
	harmless bool // the miner does what was meant without it
	advice   string
}

var foreignFlags = []foreignFlag{
	{"q quiet no-color hash-meter bell", false, true, "-status sets how often rates are shown"},
	{"D debug", false, true, "-protocol-dump logs every message"},
	{"no-longpoll no-getwork no-gbt randomize", false, true, "-url is always a Stratum pool"},
	{"s scantime", true, true, "-url is always a Stratum pool"},
	{"no-redirect", false, true, "a pool can redirect only to the host of its -url"},
	{"r retries retry-pause", true, true, "it retries for ever, with back-off; a second -url is a backup"},
	{"stratum-keepalive", false, true, "-suggest-difficulty asks for more frequent shares"},
	{"cpu-priority", true, true, "-threads leaves cores free, and nice does the rest"},
	{"b api-bind", true, true, "there is no API; -status logs the rates"},
	{"api-remote", false, true, "there is no API; -status logs the rates"},
	{"x proxy", true, false, "it connects straight to -url"},
	{"benchmark cputest", false, false, "use examples/bench, with the same -algorithm"},
	{"c config", true, false, "give -algorithm, -url and -user on the command line"},
	{"B background S syslog time-limit", false, false, "it logs to standard error until interrupted; see -status, and use a service manager"},
	{"coinbase-addr coinbase-sig no-stratum", false, false, "it mines only on a pool: give -url and -user"},
	{"max-rate max-diff", false, false, "-threads and -device set the load"},
}

func findForeign(name string) *foreignFlag {
	for _, f := range foreignFlags {
		if slices.Contains(strings.Fields(f.names), name) {
			return &f
		}
	}
	return nil
}

// parseLikeCPUMiner parses a command line that may have been written for
// cpuminer-opt. It returns a note for each flag that it ignores.
func parseLikeCPUMiner(flags *flag.FlagSet, args []string) (notes []string, err error) {
	var ours []string
	for i := 0; i < len(args); i++ {
		if args[i] == "--" && i == len(args)-1 {
			break
		}
		valueFollows := i+1 < len(args) && !strings.HasPrefix(args[i+1], "-")
		written := splitFlags(flags, args[i], valueFollows)
		if written == nil {
			// It is not quoted, since it may be part of a password.
			return nil, fmt.Errorf("unexpected argument, number %d: a pool goes after -o, and a value with spaces in quotes; try -h", i+1)
		}
		for _, w := range written {
			if !w.hasValue && wantsValue(flags, w.name) && i+1 < len(args) {
				i++
				w.value, w.hasValue = args[i], true
			}
			own, foreign := findOwn(flags, w.name), findForeign(w.name)
			switch {
			case w.name == "cpu-affinity" && zeroMask.MatchString(w.value):
				notes = append(notes, "ignoring -cpu-affinity: a mask of 0 pins no thread; for CPU 0 alone, give 0x1")
			case own != nil && w.hasValue:
				ours = append(ours, "-"+own.Name+"="+w.value)
			case own != nil:
				ours = append(ours, "-"+own.Name)
			case w.name == "h" || w.name == "help":
				return nil, flags.Parse([]string{"-h"})
			case foreign == nil:
				return nil, fmt.Errorf("there is no flag %.40q; try -h", "-"+w.name)
			case !foreign.harmless:
				return nil, fmt.Errorf("-%s has no meaning here: %s", w.name, foreign.advice)
			default:
				notes = append(notes, fmt.Sprintf("ignoring -%s: %s", w.name, foreign.advice))
			}
		}
	}
	return notes, flags.Parse(ours)
}

var zeroMask = regexp.MustCompile(`^(0[xX])?0+$`)

// A writtenFlag is a flag as it stands on the command line.
type writtenFlag struct {
	name, value string
	hasValue    bool
}

// splitFlags reads one argument: -name, --name=value, or getopt's --abbreviation, -t4 and
// -qD. It returns nil for what is no flag.
func splitFlags(flags *flag.FlagSet, arg string, valueFollows bool) []writtenFlag {
	rest, isFlag := strings.CutPrefix(arg, "-")
	rest, long := strings.CutPrefix(rest, "-")
	var whole writtenFlag
	whole.name, whole.value, whole.hasValue = strings.Cut(rest, "=")
	switch {
	case !isFlag || whole.name == "":
		return nil
	case isKnown(flags, whole.name):
	case long:
		whole.name = expand(flags, whole.name)
	default:
		if letters := splitLetters(flags, rest, valueFollows); letters != nil {
			return letters
		}
	}
	return []writtenFlag{whole}
}

// splitLetters reads flags of one letter each, of which the last may have a value. It
// returns nil if the text is more likely a name that is misspelt, or another miner's.
func splitLetters(flags *flag.FlagSet, text string, valueFollows bool) (letters []writtenFlag) {
	for ; text != ""; text = text[1:] {
		letter, value := text[:1], text[1:]
		foreign := findForeign(letter)
		switch {
		case !isKnown(flags, letter):
			return nil
		case !wantsValue(flags, letter) || value == "":
			letters = append(letters, writtenFlag{name: letter})
		case valueFollows && !strings.ContainsAny(letter, "poO"): // a password must not be shown as a name
			return nil
		case foreign != nil && foreign.harmless && !strings.ContainsAny(value, "0123456789"): // -ssl must not be ignored as -s
			return nil
		default:
			return append(letters, writtenFlag{letter, value, true})
		}
	}
	return letters
}

// expand returns the only flag that begins with an abbreviation, or else the abbreviation.
func expand(flags *flag.FlagSet, abbreviation string) string {
	names := slices.Collect(maps.Keys(synonyms))
	flags.VisitAll(func(f *flag.Flag) { names = append(names, f.Name) })
	for _, f := range foreignFlags {
		names = append(names, strings.Fields(f.names)...)
	}
	var matches []string
	for _, name := range names {
		if strings.HasPrefix(name, abbreviation) {
			matches = append(matches, cmp.Or(synonyms[name], name))
		}
	}
	slices.Sort(matches)
	// One or two letters are more likely a flag of some other miner.
	if len(slices.Compact(matches)) != 1 || len(abbreviation) < 3 {
		return abbreviation
	}
	return matches[0]
}

func isKnown(flags *flag.FlagSet, name string) bool {
	return findOwn(flags, name) != nil || findForeign(name) != nil
}

func findOwn(flags *flag.FlagSet, name string) *flag.Flag {
	return flags.Lookup(cmp.Or(synonyms[name], name))
}

func wantsValue(flags *flag.FlagSet, name string) bool {
	if own := findOwn(flags, name); own != nil {
		word, _ := flag.UnquoteUsage(own)
		return word != ""
	}
	foreign := findForeign(name)
	return foreign != nil && foreign.hasValue
}
