package asm

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// stubs maps the path of each stubs file to the declarations generated for it so far.
var stubs = map[string][]string{}

// declare adds the functions of an assembly file to the stubs of its package and architecture,
// and rewrites that stubs file.
func declare(assembly string, decls []string) {
	dir, name := filepath.Split(strings.TrimSuffix(assembly, ".s"))
	arch := name[strings.LastIndex(name, "_")+1:]
	path := filepath.Join(dir, "stubs_"+arch+".go")
	stubs[path] = append(stubs[path], decls...)

	var text strings.Builder
	fmt.Fprintf(&text, "%s\npackage %s\n", header, filepath.Base(dir))
	for _, decl := range slices.Sorted(slices.Values(stubs[path])) {
		fmt.Fprintf(&text, "\n//go:noescape\nfunc %s\n", decl)
	}
	write(path, text.String())
}
