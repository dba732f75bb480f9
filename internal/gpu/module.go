package gpu

import (
	"crypto/sha256"
	_ "embed"
	"fmt"

	"github.com/powhash/powhash/internal/cachefile"
	"github.com/powhash/powhash/internal/driver"
)

//go:embed prelude.cl
var prelude string

// maxBinary bounds what a file in CacheDir can make this package allocate.
const maxBinary = 64 << 20

// A Module is compiled kernels.
type Module struct {
	card     *Card
	compiled driver.Module
	kernels  map[string]driver.Kernel
}

// Prelude returns prelude.cl, with the macros that the host defines for a device.
func Prelude(p driver.Props) string {
	text := fmt.Sprintf("#define PTX %d\n#define WARP %d\n#define HIT_CAPACITY %d\n%s", p.PTX, p.Warp, hitCapacity, prelude)
	if p.GPU {
		text = "#define ON_GPU\n" + text
	}
	return text
}

// Build compiles the source after the prelude, or finds it in CacheDir. It may run while
// launches are under way.
func (c *Card) Build(source string) (*Module, error) {
	return c.BuildWhole(Prelude(c.Props) + "\n#line 1\n" + source)
}

// BuildWhole is Build for a source that has the [Prelude] in it.
func (c *Card) BuildWhole(source string) (*Module, error) {
	compiled, err := c.loadOrCompile(source)
	if err != nil {
		return nil, err
	}
	c.own(compiled)
	return &Module{c, compiled, map[string]driver.Kernel{}}, nil
}

func (c *Card) loadOrCompile(source string) (driver.Module, error) {
	cache := cachefile.Dir(c.Setup.CacheDir)
	key := fmt.Sprintf("kernel %x for %s", sha256.Sum256([]byte(source)), c.Identity)
	var binary []byte
	allocate := func(size int64) []byte {
		binary = make([]byte, min(size, maxBinary))
		return binary
	}
	if cache.Read(key, allocate) {
		if compiled, err := c.context.Load(binary); err == nil {
			return compiled, nil
		}
	}

	compiled, err := c.context.Compile(source)
	if err != nil || cache == "" {
		return compiled, err
	}
	binary, err = compiled.Binary()
	if err == nil && len(binary) > 0 {
		err = cache.Write(key, binary)
	}
	if err != nil {
		c.Setup.Failed(err) // the kernel is sound, and will only be compiled again
	}
	return compiled, nil
}

func (m *Module) kernel(name string) (driver.Kernel, error) {
	if k, ok := m.kernels[name]; ok {
		return k, nil
	}
	k, err := m.compiled.Kernel(name)
	if err == nil {
		m.kernels[name] = k
	}
	return k, err
}

// Free unloads a module that no launch is using. A nil module is ignored.
func (m *Module) Free() {
	if m != nil {
		m.card.release(m.compiled)
	}
}
