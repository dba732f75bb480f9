// Package nvrtc compiles CUDA C++ with NVIDIA's run-time compiler. It needs no GPU.
package nvrtc

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/dl"
	"github.com/powhash/powhash/internal/driver"
)

// The major versions of NVRTC that the kernels are written for.
const (
	Oldest = 12
	Newest = 13
)

// api is from nvrtc.h. Each function returns zero for success.
type api struct {
	Version     func(major, minor *int32) int32                                                 `c:"nvrtcVersion"`
	ErrorString func(status int32) string                                                       `c:"nvrtcGetErrorString"`
	NumArchs    func(n *int32) int32                                                            `c:"nvrtcGetNumSupportedArchs"`
	Archs       func(archs *int32) int32                                                        `c:"nvrtcGetSupportedArchs"`
	Create      func(p *uintptr, source, name string, n int32, headers, includes uintptr) int32 `c:"nvrtcCreateProgram"`
	Destroy     func(p *uintptr) int32                                                          `c:"nvrtcDestroyProgram"`
	Compile     func(p uintptr, n int32, options **byte) int32                                  `c:"nvrtcCompileProgram"`
	LogSize     func(p uintptr, size *uintptr) int32                                            `c:"nvrtcGetProgramLogSize"`
	Log         func(p uintptr, log *byte) int32                                                `c:"nvrtcGetProgramLog"`
	CubinSize   func(p uintptr, size *uintptr) int32                                            `c:"nvrtcGetCUBINSize"`
	Cubin       func(p uintptr, cubin *byte) int32                                              `c:"nvrtcGetCUBIN"`
}

// A Compiler makes binaries for one compute capability. It is safe for concurrent use.
type Compiler struct {
	api
	major, minor int32
	capability   int
}

// Find returns the first NVRTC that knows the compute capability and whose
// binaries a driver of the given major version can load.
func Find(capability, driverMajor int) (*Compiler, error) {
	var reason error // why the first library that was found cannot be used
	for _, path := range libraries() {
		library, err := open(path)
		if err != nil {
			if _, missing := os.Stat(path); missing == nil && filepath.IsAbs(path) {
				reason = cmp.Or(reason, err)
			}
			continue
		}
		c := &Compiler{capability: capability}
		if err = library.Bind(&c.api); err != nil {
			err = fmt.Errorf("the NVRTC found is too old: %w", err)
		} else if err = c.check(driverMajor); err == nil {
			return c, nil
		}
		reason = cmp.Or(reason, err)
	}
	return nil, fmt.Errorf("%w: %w; install NVRTC %s, from the CUDA toolkit or as cuda-nvrtc, and set CUDA_PATH to its root",
		powhash.ErrUnavailable, cmp.Or(reason, errors.New("NVRTC was not found")), versionsFor(capability, driverMajor))
}

// versionsFor names the versions that serve a card and its driver.
func versionsFor(capability, driverMajor int) string {
	const turing, blackwell = 75, 100
	newestServes := capability >= turing && driverMajor >= Newest
	switch {
	case capability >= blackwell && newestServes:
		return "12.8 or later"
	case capability >= blackwell:
		return "12.8 or 12.9"
	case newestServes:
		return "12 or 13"
	}
	return "12"
}

// open also loads the nvrtc-builtins library from NVRTC's folder. NVRTC asks for it with no
// path, and would not find it there.
func open(path string) (dl.Library, error) {
	library, err := dl.Open(path)
	if err == nil && filepath.IsAbs(path) {
		folder := filepath.Dir(path)
		builtins, _ := fs.Glob(os.DirFS(folder), "*nvrtc-builtins*")
		for _, name := range builtins {
			_, _ = dl.Open(filepath.Join(folder, name)) // if the right one fails, so does Build
		}
	}
	return library, err
}

// libraries lists the paths to try: under CUDA_PATH, then on the system's library path, then in the
// toolkit's default folder. Version 11 is there only so that the error can say that it is too old.
func libraries() []string {
	names, folders := []string{"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2"}, []string{"lib64", "lib"}
	if runtime.GOOS == "windows" {
		names, folders = []string{"nvrtc64_130_0.dll", "nvrtc64_120_0.dll", "nvrtc64_112_0.dll"}, []string{`bin\x64`, "bin"}
	}
	under := func(root string) (paths []string) {
		if !filepath.IsAbs(root) {
			return nil
		}
		for _, name := range names {
			for _, folder := range folders {
				paths = append(paths, filepath.Join(root, folder, name))
			}
		}
		return paths
	}
	return slices.Concat(under(os.Getenv("CUDA_PATH")), names, under("/usr/local/cuda"))
}

func (c *Compiler) check(driverMajor int) error {
	var n int32
	c.Version(&c.major, &c.minor)
	c.NumArchs(&n)
	known := make([]int32, n+1)
	c.Archs(&known[0])
	switch {
	case c.major < Oldest:
		return fmt.Errorf("%v is too old", c)
	case int(c.major) > driverMajor:
		return fmt.Errorf("%v is too new for a driver of CUDA %d", c, driverMajor)
	case !slices.Contains(known[:n], int32(c.capability)):
		return fmt.Errorf("%v cannot compile for compute capability %d", c, c.capability)
	}
	return nil
}

func (c *Compiler) String() string { return fmt.Sprintf("NVRTC %d.%d", c.major, c.minor) }

// Build returns a cubin. A driver with an older minor version than NVRTC's loads a cubin, but
// would refuse PTX.
func (c *Compiler) Build(source string) ([]byte, error) {
	var program uintptr
	if status := c.Create(&program, source, "kernel.cu", 0, 0, 0); status != 0 {
		return nil, fmt.Errorf("powhash: %v: %s", c, c.ErrorString(status))
	}
	defer c.Destroy(&program)

	option := &fmt.Appendf(nil, "--gpu-architecture=sm_%d\x00", c.capability)[0]
	if status := c.Compile(program, 1, &option); status != 0 {
		log, _ := read(program, c.LogSize, c.Log)
		return nil, fmt.Errorf("powhash: %v: %s:\n%s", c, c.ErrorString(status), driver.Text(log))
	}
	cubin, status := read(program, c.CubinSize, c.Cubin)
	if status != 0 {
		return nil, fmt.Errorf("powhash: %v: %s", c, c.ErrorString(status))
	}
	return cubin, nil
}

func read(program uintptr, size func(uintptr, *uintptr) int32, get func(uintptr, *byte) int32) ([]byte, int32) {
	var n uintptr
	if status := size(program, &n); status != 0 {
		return nil, status
	}
	b := make([]byte, n+1)
	return b[:n], get(program, &b[0])
}
