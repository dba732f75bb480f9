package main

import (
	"fmt"
	"os/exec"
	"path"
	"regexp"
)

// flagHelp matches a flag as package flag describes it: its name, a word for its
// value if it takes one, and its default.
var flagHelp = regexp.MustCompile(`(?m)^  (-\S+)( \S+)?\s+.*?( \(default .*\))?$`)

func printFlags(program string) error {
	help, err := exec.Command("go", "run", program, "-h").CombinedOutput()
	if err != nil {
		return fmt.Errorf("%w: %s", err, help)
	}
	name := path.Base(program)
	fmt.Printf("program %s %q\n", name, program)
	for _, match := range flagHelp.FindAllSubmatch(help, -1) {
		fmt.Printf("flag %s %s%s%s\n", name, match[1], match[2], match[3])
	}
	fmt.Println()
	return nil
}
