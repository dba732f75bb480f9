package usercode

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/powhash/powhash/internal/driver"
	"github.com/powhash/powhash/internal/gpu"
)

//go:embed entry.cl
var entryPoints string

// maxArgumentWords is the longest job that travels as an argument. That is a few percent
// faster for a midstate, and far slower for a table.
const maxArgumentWords = 128

// promised is the names that a Kernel may use. The library's others are hidden from it.
var promised = strings.Fields(`u32 u64 u32x4 make_u32x4 FUNCTION CONSTANT JOB PTX pow_hash
	rotl32 rotr32 rotl64 swap32 mulhi32 clz32 popcount32`)

var (
	macroPattern    = regexp.MustCompile(`(?m)^#define (\w+)`)
	functionPattern = regexp.MustCompile(`(?m)^FUNCTION \w+ (\w+)\(`)
)

// A Source is a Kernel made whole for one device.
type Source struct {
	Text      string
	GroupSize int
	JobWords  int  // padded to whole u32x4
	InBuffer  bool // the scan takes the job in a buffer, and not as an argument

	name     string
	ownLines int // the lines of Text that come before the Kernel
}

// Source puts the prelude and the entry points before the Kernel.
func (c *Code) Source(device driver.Props) (Source, error) {
	job, err := c.Job(c.Known.Header)
	if err != nil {
		return Source{}, err
	}
	s := Source{
		GroupSize: min(64, device.MaxGroup),
		JobWords:  4 * gpu.Groups(len(job), 4),
		InBuffer:  len(job) > maxArgumentWords,
		name:      c.Layout.Name,
	}
	if device.GPU {
		s.GroupSize = min(256, device.MaxGroup)
	}
	own := fmt.Sprintf("#define GROUP %d\n#define JOB_WORDS %d\n#define NONCE u%d\n", s.GroupSize, s.JobWords, c.Layout.NonceBits)
	if s.InBuffer {
		own += "#define JOB_IN_BUFFER\n"
	}
	own = hideNames(own + gpu.Prelude(device) + entryPoints)
	// NVRTC does not warn about a header's unused functions, and takes the prelude for a header
	// if it has a file name of its own.
	own = "#line 2 \"prelude\"\n" + own + "#line 1 \"Kernel\"\n"
	s.Text, s.ownLines = own+c.Kernel+"\n", strings.Count(own, "\n")
	return s, nil
}

// hideNames adds a prefix to the prelude's private functions, and undefines its private
// macros at the end. So a Kernel may have its own increment or WARP, whatever the prelude gains.
func hideNames(source string) string {
	var before, after strings.Builder
	for _, name := range unpromised(functionPattern, source) {
		fmt.Fprintf(&before, "#define %s powhash_%[1]s\n", name)
	}
	source = before.String() + source
	for _, name := range unpromised(macroPattern, source) {
		fmt.Fprintf(&after, "#undef %s\n", name)
	}
	return source + after.String()
}

func unpromised(pattern *regexp.Regexp, source string) (names []string) {
	for _, match := range pattern.FindAllStringSubmatch(source, -1) {
		if name := match[1]; !slices.Contains(promised, name) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
