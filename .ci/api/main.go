// Command api lists what the module in the given folder promises, one fact on
// a line: all that its public packages export, and the flags of its programs.
//
// Build tags come from GOFLAGS.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/importer"
	"go/token"
	"io"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: api FOLDER")
	}
	if err := run(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(folder string) error {
	if err := os.Chdir(folder); err != nil {
		return err
	}
	list := exec.Command("go", "list", "-export", "-json=ImportPath,Name,Export", "./...")
	list.Stderr = os.Stderr
	listing, err := list.Output()
	if err != nil {
		return err
	}
	for decoder := json.NewDecoder(bytes.NewReader(listing)); decoder.More(); {
		var p struct{ ImportPath, Name, Export string }
		if err := decoder.Decode(&p); err != nil {
			return err
		}
		switch {
		case slices.Contains(strings.Split(p.ImportPath, "/"), "internal"):
		case p.Name == "main":
			err = printFlags(p.ImportPath)
		default:
			err = printPackage(p.ImportPath, p.Export)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", p.ImportPath, err)
		}
	}
	return nil
}

// printPackage reads the compiler's export data, and so sees what an importer sees.
func printPackage(path, exportFile string) error {
	open := func(string) (io.ReadCloser, error) { return os.Open(exportFile) }
	p, err := importer.ForCompiler(token.NewFileSet(), "gc", open).Import(path)
	if err != nil {
		return err
	}
	fmt.Printf("package %s %q\n", p.Name(), path)
	for _, name := range p.Scope().Names() {
		if token.IsExported(name) {
			printObject(p.Scope().Lookup(name))
		}
	}
	fmt.Println()
	return nil
}
