package conformance

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/powhash/powhash/internal/nvrtc"
	"github.com/powhash/powhash/internal/testing/drivertest"
)

// Spills compiles what each of [drivertest.Cards] would run, with its vendor's compiler. It
// fails if one of the hot kernels keeps anything in private memory, which on a GPU is as slow as
// global memory. It runs only if "compilers" is required; .ci/gpus.sh installs them.
func Spills(t *testing.T, c Case, hot ...string) {
	skipUnlessRequired(t, "compilers")
	for _, card := range drivertest.Cards {
		if card.Target == "" {
			continue
		}
		t.Run(card.Name, func(t *testing.T) {
			var seen sync.Map
			c.compileFor(t, card, func(source string) error {
				private, err := privateMemory(card, source, t.TempDir())
				for kernel, bytes := range private {
					seen.Store(kernel, true)
					if bytes > 0 && slices.Contains(hot, kernel) {
						t.Errorf("%s has %d bytes of private memory", kernel, bytes)
					}
				}
				return err
			})
			for _, kernel := range hot {
				if _, ok := seen.Load(kernel); !ok {
					t.Errorf("the compiler said nothing of %s", kernel)
				}
			}
		})
	}
}

// Barriers fails unless so many groups of every kernel have room for their named barriers on a multiprocessor
// of an RTX 50, which has fewer than earlier cards. It runs only if "compilers" is required.
func Barriers(t *testing.T, c Case, groups int) {
	const unitBarriers = 24 // by the CUDA toolkit's cuda_occupancy.h
	skipUnlessRequired(t, "compilers")
	card := drivertest.CardNamed("rtx5090")
	c.compileFor(t, card, func(source string) error {
		dump, err := dumpCubin(card.PTX, source, t.TempDir(), "-elf")
		counts := regexp.MustCompile(`EIATTR_NUM_BARRIERS\s+Format:\s+\w+\s+Value:\s+0x([0-9a-f]+)`).FindAllStringSubmatch(dump, -1)
		if err == nil && len(counts) == 0 {
			t.Error("the compiler said nothing of barriers")
		}
		for _, match := range counts {
			count, _ := strconv.ParseInt(match[1], 16, 0) // the pattern has only digits
			if groups*int(count) > unitBarriers {
				t.Errorf("a kernel takes %d barriers", count)
			}
		}
		return err
	})
}

// privateMemory returns the bytes that each kernel has in it, spills included.
func privateMemory(card drivertest.Card, source, folder string) (map[string]int, error) {
	switch {
	case card.PTX > 0:
		return privateOnNVIDIA(card.PTX, source, folder)
	case strings.HasPrefix(card.Target, "gfx"):
		return privateOnAMD(card.Target, source, folder)
	}
	return privateOnIntel(card.Target, source, folder)
}

func privateOnNVIDIA(capability int, source, folder string) (map[string]int, error) {
	usage, err := dumpCubin(capability, source, folder, "-res-usage")
	return figures(usage, `Function (\w+):\s+REG:\d+ STACK:(\d+)`), err
}

// dumpCubin compiles the source, and returns what cuobjdump says of it with an option.
func dumpCubin(capability int, source, folder, option string) (string, error) {
	compiler, err := nvrtc.Find(capability, nvrtc.Newest)
	if err != nil {
		return "", err
	}
	cubin, err := compiler.Build(source)
	if err != nil {
		return "", err
	}
	return runOn(cubin, folder, "cuobjdump", option)
}

func privateOnAMD(target, source, folder string) (map[string]int, error) {
	assembly, err := runOn([]byte(source), folder, "clang-19", "-x", "cl", "-cl-std=CL1.2", "-O3", "-w", "-S", "-o", "-",
		"-target", "amdgcn-amd-amdhsa", "-mcpu="+target, "--rocm-device-lib-path="+os.Getenv("HIP_DEVICE_LIB_PATH"))
	return figures(assembly, `\.name:\s+(\w+)\s+\.private_segment_fixed_size:\s+(\d+)`), err
}

// Intel's compiler tells only in a dump, which has a listing for each attempt at a kernel.
func privateOnIntel(target, source, folder string) (map[string]int, error) {
	_, err := runOn([]byte(source), folder, "env", "IGC_ShaderDumpEnable=1", "IGC_DumpToCurrentDir=1",
		"ocloc", "compile", "-device", target, "-options", "-cl-std=CL1.2 -w", "-file")
	if err != nil {
		return nil, err
	}
	listings, err := fs.Glob(os.DirFS(folder), "*.asm")
	private := map[string]int{}
	for _, name := range listings {
		listing, listingErr := os.ReadFile(filepath.Join(folder, name))
		header, _ := os.ReadFile(filepath.Join(folder, strings.TrimSuffix(name, "asm")+"cos")) // only the last attempt has one
		err = cmp.Or(err, listingErr)
		kernel, _, _ := strings.Cut(strings.TrimPrefix(string(listing), "//.kernel "), "\n")
		total := private[kernel]
		for _, bytes := range figures(string(listing)+string(header), `(\.spill size|\.private memory size|PrivateMemorySize=) (\d+)`) {
			total += bytes
		}
		private[kernel] = total
	}
	return private, err
}

// runOn runs a command in the folder, with a file of the input as its last argument.
func runOn(input []byte, folder, command string, args ...string) (string, error) {
	if err := os.WriteFile(filepath.Join(folder, "kernel"), input, 0o600); err != nil {
		return "", err
	}
	cmd := exec.Command(command, append(args, "kernel")...)
	cmd.Dir = folder
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", command, err, out)
	}
	return string(out), nil
}

// figures reads pairs of a name and a number.
func figures(text, pattern string) map[string]int {
	found := map[string]int{}
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found[match[1]], _ = strconv.Atoi(match[2]) // the pattern has only digits
	}
	return found
}
