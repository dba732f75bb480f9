package custom_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/custom"
	"github.com/powhash/powhash/custom/internal/toycoin"
	"github.com/powhash/powhash/internal/nvrtc"
	"github.com/powhash/powhash/internal/testing/conformance"
	"github.com/powhash/powhash/internal/testing/drivertest"
	"github.com/powhash/powhash/internal/waitgroup"
)

// everyName is a kernel that uses each documented name, and defines other names that the library also uses.
// It has a byte order mark and CRLF line ends, as an editor on Windows might save it.
var everyName = "\ufeff" + strings.ReplaceAll(`#define KERNEL 1
#define WARP 2
#define GROUP 3
#define offset no macro of the Kernel reaches the entry points
enum { GLOBAL, LOCAL, SHARED, RESTRICT, ON_GPU, NONCE, JOB_WORDS, HIT_CAPACITY, LARGE_FUNCTION };
CONSTANT u32 report_hit[2] = {5, 9};
FUNCTION u32 increment(u32 x) { return x + KERNEL; }
FUNCTION u32 thread_id(u32 x) { return report_hit[x & 1]; }
FUNCTION u32 hash(u32 x, u32 n) { return rotl32(x, n); }
FUNCTION u32 scan(u32 x, u32 n) { return rotr32(x, n); }
FUNCTION void pow_hash(JOB u32 *job, u64 nonce, u32 digest[8]) {
	u32x4 given = *(JOB u32x4 *)job, w = make_u32x4(given.x, given.y, given.z, given.w);
	u64 turned = rotl64(nonce, w.x) ^ rotl64(nonce, 0) ^ rotl64(nonce, 32) ^ rotl64(nonce, 45);
	digest[1] = increment(thread_id(w.x)) + (PTX < 0); // digest[0] stays zero
	digest[2] = hash(w.y, w.x);
	digest[3] = scan(w.y, w.z);
	digest[4] = swap32(w.w);
	digest[5] = mulhi32(w.x, w.y) + clz32(w.z >> (w.x & 31)) + popcount32(w.w);
	digest[6] = (u32)turned;
	digest[7] = (u32)(turned >> 32);
} // and no newline`, "\n", "\r\n")

func everyNameParams() custom.Params {
	sum := func(header []byte) powhash.Digest {
		le := binary.LittleEndian
		x, y, z, w, nonce := le.Uint32(header), le.Uint32(header[4:]), le.Uint32(header[8:]), le.Uint32(header[12:]), le.Uint64(header[16:])
		high, _ := bits.Mul32(x, y)
		var digest []byte
		for _, word := range []uint32{
			0, 6 + x&1*4, bits.RotateLeft32(y, int(x%32)), bits.RotateLeft32(y, -int(z%32)), bits.ReverseBytes32(w),
			high + uint32(bits.LeadingZeros32(z>>(x%32))+bits.OnesCount32(w)),
		} {
			digest = le.AppendUint32(digest, word)
		}
		turned := bits.RotateLeft64(nonce, int(x%64)) ^ nonce ^ bits.RotateLeft64(nonce, 32) ^ bits.RotateLeft64(nonce, 45)
		return powhash.DigestFromLE([32]byte(le.AppendUint64(digest, turned)))
	}
	known := []byte("twenty-four bytes of it.")
	return custom.Params{Name: "names", Sum: sum, HeaderSize: 24, NonceAt: 16, NonceBits: 64, KnownHeader: known, KnownDigest: sum(known), Kernel: everyName}
}

func TestNamesOfThePrelude(t *testing.T) {
	a := newAlgorithm(t, everyNameParams())
	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) { conformance.Open(t, a, powhash.Config{Device: d}) })
	t.Run("nvrtc", func(t *testing.T) { conformance.CompileForCUDA(t, conformance.Case{Algorithm: a}) })
}

// eachCompiler runs a test on a device of each driver, and on one that has only NVRTC.
func eachCompiler(t *testing.T, test func(*testing.T, powhash.Device)) {
	conformance.EachDevice(t, test)
	t.Run("nvrtc", func(t *testing.T) {
		compiler, err := nvrtc.Find(90, nvrtc.Newest)
		if err != nil {
			conformance.Skip(t, "nvrtc", err)
		}
		test(t, drivertest.CardNamed("h100").Compiler(func(source string) error {
			_, err := compiler.Build(source)
			return err
		}))
	})
}

func TestCompileErrors(t *testing.T) {
	eachCompiler(t, func(t *testing.T, d powhash.Device) {
		p := toycoin.Long.Params()
		right := p.Kernel
		p.Kernel = strings.Replace(right, "x ^= nonce;", "x ^= nonse; // \x1b[2J", 1)
		err := open(t, p, powhash.Config{Device: d})
		wantError(t, err, "Kernel of toy does not compile", "nonse", "no headers")
		text := fmt.Sprint(err)
		if !regexp.MustCompile(`Kernel(:9:|\(9\))`).MatchString(text) || regexp.MustCompile("warning|prelude|\x1b").MatchString(text) {
			t.Errorf("want line 9, and nothing else: %q", text)
		}

		for says, edit := range map[string][2]string{
			"must define FUNCTION void pow_hash": {"u64 nonce", "u32 nonce"},
			"just those types":                   {"void pow_hash", "void my_pow_hash"},
			"defined already":                    {"FUNCTION u64 stir", "FUNCTION u32 swap32(u32 x) { return x; } FUNCTION u64 stir"},
			"into the job needs JOB":             {"JOB u32 *pair", "u32 *pair"},
			"needs CONSTANT":                     {"FUNCTION u64 stir(u64 x) {", "u32 table[2] = {1, 2}; FUNCTION u64 stir(u64 x) { x += table[x & 1];"},
		} {
			p.Kernel = strings.Replace(right, edit[0], edit[1], 1)
			err := open(t, p, powhash.Config{Device: d})
			wantError(t, err, says)
			if regexp.MustCompile(`(?i)warning.*powhash_|prelude.*warning`).MatchString(fmt.Sprint(err)) {
				t.Errorf("it warns about the prelude or the entry points: %v", err)
			}
		}
	})
}

// This compiler counts lines as NVIDIA's OpenCL does.
func TestCompilerThatIgnoresLineDirectives(t *testing.T) {
	d := drivertest.CardNamed("titanxp").Compiler(func(source string) error {
		lineOf := func(text string) int {
			before, _, _ := strings.Cut(source, text)
			return 1 + strings.Count(before, "\n")
		}
		return fmt.Errorf("compiling:\n(): Warning: Function powhash_scan is a kernel\n<kernel>:%d:2: error: here\n<kernel>:%d:1: note: there\n%s",
			lineOf("x ^= nonce;"), lineOf("typedef unsigned int u32;"), strings.Repeat("and so on ", 1<<16))
	})
	err := open(t, toycoin.Short.Params(), powhash.Config{Device: d})
	wantError(t, err, "compiling:\nKernel:9:2: error: here\nprelude:")
	if n := len(fmt.Sprint(err)); n > 10_000 {
		t.Errorf("the error has %d bytes", n)
	}
}

// mistaken returns a coin whose Kernel makes one of several mistakes. The job says
// which, so that one compilation serves them all.
func mistaken(mistake uint32) custom.Params {
	p := toycoin.Coin{HeaderSize: 40, NonceAt: 32, NonceBits: 64, Copies: 1}.Params()
	right := p.Precompute
	p.Precompute = func(header []byte) []uint32 { return append(right(header), mistake) }
	p.Kernel = strings.NewReplacer(
		"x ^= nonce;", "x ^= job[2] == 1 ? (u32)nonce : nonce;",
		"// The end.", "if (job[2] == 2 && nonce == 0x1234 || job[2] == 3 && nonce >> 30 == 5 && nonce % 4 != 0) digest[7] = 0;",
	).Replace(p.Kernel)
	return p
}

func TestWrongKernelFailsNew(t *testing.T) {
	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
		p := mistaken(1)
		err := open(t, p, powhash.Config{Device: d})
		var header []byte
		var nonce uint64
		_, details, _ := strings.Cut(fmt.Sprint(err), "\n")
		if _, failure := fmt.Sscanf(details, " header %x\n nonce %v", &header, &nonce); failure != nil || nonce != binary.LittleEndian.Uint64(header[32:]) {
			t.Fatalf("%v, in: %v", failure, err)
		}
		lowHalf := append(bytes.Clone(header[:36]), 0, 0, 0, 0)
		wantError(t, err, "Kernel of toy disagrees", d.Name, "Sum     "+p.Sum(header).String(), "Kernel  "+p.Sum(lowHalf).String(), "upper half")
		if !errors.Is(err, powhash.ErrUnavailable) {
			t.Error("it is not ErrUnavailable")
		}

		// Only the list of hits is 8 KiB long.
		spy := &drivertest.Spy{Downloaded: func(b []byte) {
			if len(b) == 8<<10 {
				clear(b)
			}
		}}
		wantError(t, open(t, mistaken(0), powhash.Config{Device: spy.On(d)}), "in a search, though not in a batch", "nonce")
	})
}

func TestRareMistakeOfKernelEndsTheSearch(t *testing.T) {
	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
		// Mistake 3 gives more hits than the device can list.
		for mistake, nonce := range map[uint32]string{2: "nonce 0x1234 ", 3: "nonce 0x14"} {
			p := mistaken(mistake)
			h, err := newAlgorithm(t, p).New(context.Background(), powhash.Config{Device: d})
			if err != nil {
				t.Fatal(err)
			}
			defer h.Close()
			job := powhash.Job{Work: powhash.Work{Header: p.KnownHeader}, Target: conformance.Hardest, Count: 1 << 22}
			if mistake == 3 {
				job.Start = 5<<30 - job.Count*3/4 // far enough for launches to grow
			}
			_, err = h.Search(context.Background(), job, keepGoing)
			wantError(t, err, nonce, fmt.Sprintf("header %x", p.KnownHeader[:32]), "the Kernel", "clocks")
		}
	})
}

func TestCardThatGoesBadIsSuspected(t *testing.T) {
	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
		var damage atomic.Uint32
		spy := &drivertest.Spy{Downloaded: func(b []byte) { b[0] ^= byte(damage.Load()) }}
		p := mistaken(0)
		h, err := newAlgorithm(t, p).New(context.Background(), powhash.Config{Device: spy.On(d)})
		if err != nil {
			t.Fatal(err)
		}
		defer h.Close()
		damage.Store(1)
		wantError(t, h.HashBatch(context.Background(), []powhash.Work{{Header: p.KnownHeader}}, make([]powhash.Result, 1)), "disagrees", "clocks")
	})
}

// Concurrent searches share the job's buffer on the device.
func TestTwoJobsAtOnce(t *testing.T) {
	a := newAlgorithm(t, toycoin.Long.Params())
	cpu := conformance.Open(t, a, powhash.Config{})
	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
		h := conformance.Open(t, a, powhash.Config{Device: d, LaunchTime: 1})
		var searches waitgroup.Group
		defer searches.Wait()
		for fill := range byte(2) {
			work := powhash.Work{Header: bytes.Repeat([]byte{fill + 1}, toycoin.Long.HeaderSize)}
			job := powhash.Job{Work: work, Target: powhash.Target{1: 0x40}, Count: 20 * uint64(h.Info().Lanes)}
			searches.Go(func() {
				got, want := conformance.Solve(t, h, job), conformance.Solve(t, cpu, job)
				sameNonce := func(a, b powhash.Solution) bool { return a.Nonce == b.Nonce }
				if !slices.EqualFunc(got, want, sameNonce) {
					t.Errorf("solutions (-want +got), cut if long:\n%.2000s", cmp.Diff(want, got, conformance.CmpHashes))
				}
			})
		}
	})
}

// Each input of a batch has a whole job, here of 64 KiB.
func TestLongestJob(t *testing.T) {
	p := toycoin.Coin{HeaderSize: 80, NonceAt: 76, NonceBits: 32, Copies: 8192}.Params()
	a := newAlgorithm(t, p)
	conformance.EachDevice(t, func(t *testing.T, d powhash.Device) {
		spy := new(drivertest.Spy)
		h := conformance.Open(t, a, powhash.Config{Device: spy.On(d)})
		out := make([]powhash.Result, 2000)
		err := h.HashBatch(context.Background(), slices.Repeat([]powhash.Work{{Header: p.KnownHeader}}, len(out)), out)
		if err != nil || len(slices.Compact(out)) != 1 || out[0].Digest != p.KnownDigest || spy.Peak() > 48<<20 {
			t.Errorf("%v, with %d bytes on the device", err, spy.Peak())
		}

		// The device needs memory for the job and, on each of two streams, for one input and a list of hits, with some slack.
		if err := open(t, p, powhash.Config{Device: d, DeviceMemory: 256 << 10}); err != nil {
			t.Error(err)
		}
		if err := open(t, p, powhash.Config{Device: d, DeviceMemory: 192 << 10}); !errors.Is(err, powhash.ErrMemory) {
			t.Errorf("with no room for an input: %v", err)
		}
	})
}
