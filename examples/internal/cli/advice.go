package cli

import (
	"regexp"
	"sync"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/yescrypt"
)

// nvidiaName matches the names that NVIDIA's OpenCL gives its cards. Older drivers leave out the maker's.
var nvidiaName = regexp.MustCompile(`^(NVIDIA|GeForce|Quadro|Tesla|TITAN) `)

// An adviser gives each piece of advice once, however many Hashers a program opens.
type adviser struct{ aboutCUDA sync.Once }

var advice adviser

// advise says what CUDA would gain, to a user who runs the yescrypt family on an NVIDIA card without it.
func (ad *adviser) advise(a powhash.Algorithm, d powhash.Device, warn func(string)) {
	_, isYescrypt := a.(*yescrypt.Algorithm)
	if !isYescrypt || d.Backend != "opencl" || !nvidiaName.MatchString(d.Name) {
		return
	}
	ad.aboutCUDA.Do(func() {
		warn(a.Name() + " can be much faster through CUDA, since NVIDIA's OpenCL withholds shared memory: " +
			"by a quarter or more on an H100. Install NVRTC, build with -tags cuda, and give -device cuda")
	})
}
