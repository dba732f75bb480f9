// Devices lists the CPU backends and the GPUs that this machine can hash on, with each
// card's temperature, power and fan.
package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/examples/internal/cli"
	"github.com/powhash/powhash/sensor"
)

func main() {
	cli.Main(func(_ context.Context, args []string) error { return run(args, os.Stdout) })
}

func run(args []string, out io.Writer) error {
	flags := cli.Flags("devices", "devices lists CPU backends, fastest first, and reads and tries each GPU. Build with -tags cuda for CUDA.")
	if err := cli.Parse(flags, args); err != nil {
		return err
	}

	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ALGORITHM\tCPU BACKENDS")
	for _, a := range powhash.Algorithms() {
		fmt.Fprintf(table, "%s\t%s\n", a.Name(), strings.Join(a.Backends(), " "))
	}

	var missing []string
	var gpus []powhash.Device
	fmt.Fprintln(table, "\nDEVICE\tKIND\tMEMORY\tPCI\tTEMP\tPOWER\tFAN\tNAME")
	for _, driver := range cli.Drivers {
		devices, err := driver.Devices()
		if err != nil {
			missing = append(missing, fmt.Sprintf("\nno %s: %v\n", driver.Name, err))
		}
		for _, d := range devices {
			kind := "other"
			if d.GPU {
				kind = "GPU"
				gpus = append(gpus, d)
			}
			reading, err := sensor.Read(d)
			if err != nil && d.GPU {
				missing = append(missing, fmt.Sprintf("\nno readings for %s: %v\n", cli.DeviceName(d), err))
			}
			fmt.Fprintf(table, "%s\t%s\t%.1f GiB\t%s\t%s\t%s\n", cli.DeviceName(d), kind, float64(d.Memory)/(1<<30), d.PCI, cells(reading), d.Name)
		}
	}
	fmt.Fprint(table, strings.Join(missing, ""))
	if err := table.Flush(); err != nil {
		return err
	}
	for i, d := range gpus {
		fmt.Fprintf(out, "\n%s\n", state(d, gpus[:i]))
	}
	return nil
}

// cells returns a reading's three columns, with a dash for what the card does not report.
func cells(r sensor.Reading) string {
	cell := func(value float64, unit string) string {
		if math.IsNaN(value) {
			return "-"
		}
		return fmt.Sprintf("%.0f%s", value, unit)
	}
	return cell(r.Celsius, " C") + "\t" + cell(r.Watts, " W") + "\t" + cell(r.FanPercent, "%")
}

// state says whether a GPU can hash, or else what is missing.
func state(d powhash.Device, earlier []powhash.Device) string {
	name := cli.DeviceName(d)
	if i := slices.IndexFunc(earlier, func(e powhash.Device) bool { return cli.SameCard(d, e) }); i >= 0 {
		name += fmt.Sprintf(", which is the same card as %s,", cli.DeviceName(earlier[i]))
	}
	if err := cli.Check(d); err != nil {
		return fmt.Sprintf("%s cannot hash: %v", name, err)
	}
	return name + " is ready"
}
