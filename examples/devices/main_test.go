package main

import (
	"regexp"
	"strings"
	"testing"
)

func TestEveryFamilyAndDriverIsAccountedFor(t *testing.T) {
	var out strings.Builder
	if err := run(nil, &out); err != nil {
		t.Fatal(err)
	}
	for _, line := range []string{"sha256d .* reference", "scrypt .* reference", "yespower .* reference", "kawpow .* reference", "(no )?cuda:.+", "(no )?opencl:.+"} {
		if !regexp.MustCompile("(?m)^" + line + "$").MatchString(out.String()) {
			t.Errorf("no line %q in:\n%s", line, &out)
		}
	}
}
