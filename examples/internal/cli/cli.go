// Package cli is what the example programs have in common. Like them, it uses
// only the public API.
package cli

import (
	"context"
	"encoding/hex"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
)

// Main calls run with the command line, and a context that Ctrl-C cancels. It
// exits with status 1 if run fails.
func Main(run func(ctx context.Context, args []string) error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the program at once
	if err := run(ctx, os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// Flags returns a flag set whose help begins with the given text.
func Flags(name, help string) *flag.FlagSet {
	flags := flag.NewFlagSet(name, flag.ExitOnError)
	flags.Usage = func() {
		fmt.Fprintf(os.Stderr, "%s\n\n", strings.TrimSpace(help))
		flags.PrintDefaults()
	}
	return flags
}

// Parse parses a command line that has only flags.
func Parse(flags *flag.FlagSet, args []string) error {
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q; try -h", flags.Arg(0))
	}
	return nil
}

// List splits a flag's value at commas.
func List(value string) []string {
	return strings.Fields(strings.ReplaceAll(value, ",", " "))
}

// Digits returns hex text without its spaces and its 0x.
func Digits(text string) string {
	return strings.TrimPrefix(strings.ToLower(strings.Join(strings.Fields(text), "")), "0x")
}

// Hex decodes hex in either case, with or without 0x.
func Hex(text string) ([]byte, error) {
	b, err := hex.DecodeString(Digits(text))
	if errors.Is(err, hex.ErrLength) {
		return nil, errors.New("an odd number of hex digits")
	}
	if invalid, ok := errors.AsType[hex.InvalidByteError](err); ok {
		return nil, fmt.Errorf("%q is not a hex digit", []byte{byte(invalid)})
	}
	return b, err
}

// A Rate is hashes a second. It prints as "12.3 MH/s".
type Rate float64

func (r Rate) String() string {
	prefixes := []string{"", "k", "M", "G", "T"}
	for r >= 999.95 && len(prefixes) > 1 {
		r, prefixes = r/1000, prefixes[1:]
	}
	return fmt.Sprintf("%#.4g %sH/s", float64(r), prefixes[0])
}
