// Verify checks rows of JSON, each a header with its target, its digest, or both.
package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/examples/internal/cli"
)

const maxLine = 64 << 10

const help = `
usage: verify [flags] [FILE]

verify checks the rows of FILE, or of standard input. It prints a verdict for
each and a summary, and exits with status 1 unless every row passes.

A row is a JSON object on one line of up to 65536 bytes:

  algorithm  a name that examples/devices lists, or one such as scrypt:2048
  header     hex: the serialized block header; for ProgPoW and Ethash, the header hash
  target     64 hex digits; the row passes if its digest meets this
  digest     64 hex digits; the row passes if its digest is this

It needs a target, a digest, or both. ProgPoW and Ethash (ethash, etchash,
etchash-mordor) also have:

  nonce      up to 16 hex digits, most significant first
  height     a whole number, in quotes or not, up to -max-height
  mix        64 hex digits, in Stratum's order; also read as mixHash, mix_hash or
             mixDigest. Ethash may leave it out, and the summary counts such rows

Other fields are ignored.`

func main() {
	cli.Main(func(ctx context.Context, args []string) error {
		// Ctrl-C must also end a wait for input.
		ended := make(chan error, 1)
		go func() { ended <- run(ctx, args, os.Stdin, os.Stdout) }()
		select {
		case err := <-ended:
			return err
		case <-ctx.Done():
			return errors.New("interrupted")
		}
	})
}

func run(ctx context.Context, args []string, in io.Reader, out io.Writer) error {
	var c checker
	var maxHeight uint64
	flags := cli.Flags("verify", help)
	flags.Func("max-height", fmt.Sprintf("refuse a row above this `height`, whose cache would take long to build (default %d for ProgPoW, %d for Ethash)",
		maxProgPoWHeight, maxEthashHeight), cli.Number(&maxHeight))
	cli.MemoryFlags(flags, &c.config)
	if err := flags.Parse(args); err != nil {
		return err
	}
	c.maxHeight = defaultMaxHeight
	if cli.Given(flags, "max-height") {
		c.maxHeight = func(powhash.Algorithm) uint64 { return maxHeight }
	}
	if flags.NArg() > 1 {
		return fmt.Errorf("unexpected argument %q: give flags first, and then one file", flags.Arg(1))
	}
	if name := flags.Arg(0); flags.NArg() == 1 && name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return fmt.Errorf("%q: %w", name, errors.Unwrap(err))
		}
		defer file.Close()
		in = file
	}
	defer c.close()
	return c.checkAll(ctx, transform.NewReader(in, unicode.BOMOverride(transform.Nop)), out)
}

func (c *checker) checkAll(ctx context.Context, in io.Reader, out io.Writer) error {
	var number, passed, failed, unchecked, noMix int
	for line, err := range cli.Lines(in, maxLine) {
		number++
		var r report
		// Files that were joined end to end have a byte-order mark in the middle.
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
		switch {
		case errors.Is(err, cli.ErrLongLine):
			err = fmt.Errorf("longer than %d bytes", maxLine)
		case err != nil:
			return err
		case len(line) == 0:
			continue
		default:
			r, err = c.check(ctx, line)
		}

		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			unchecked++
			r.text = fmt.Sprint("not checked: ", err)
		case r.passed:
			passed++
		default:
			failed++
		}
		if r.noMix {
			noMix++
		}
		if _, err := fmt.Fprintf(out, "line %d: %s\n", number, r.text); err != nil {
			return err
		}
	}

	summary := fmt.Sprintf("%d passed, %d failed, %d not checked", passed, failed, unchecked)
	if noMix > 0 {
		summary += fmt.Sprintf("; %d had no mix", noMix)
	}
	fmt.Fprintln(out, summary)
	switch {
	case failed+unchecked > 0:
		return errors.New("not every row passed")
	case passed == 0:
		return errors.New("there were no rows")
	}
	return nil
}
