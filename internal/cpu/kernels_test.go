package cpu

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
)

// The assembler takes any instruction in any file, and a test on a machine with
// AVX-512 runs them all. So read the kernels for what their flags do not cover.
var (
	comment = regexp.MustCompile(`//.*`)

	needsAVX512 = regexp.MustCompile(`\b([XY](1[6-9]|2\d|3[01])|Z\d+|K[0-7]|` +
		`VPTERNLOG[DQ]|VPRO[LR]V?[DQ]|VMOVDQ[AU]\d+|VP(AND|ANDN|OR|XOR)[DQ]|VPCMPU?[BWDQ])\b|` +
		`\.BCST|VPBROADCAST[BWDQ] +([A-D]X|[SD]I|R\d+),`)

	needsAVX  = regexp.MustCompile(`\b(V[A-Z]{3,}\w*|Y\d+)\b`)
	needsSHA  = regexp.MustCompile(`\bSHA(1|256)(RNDS|MSG|NEXTE)\w*`)
	needsBMI2 = regexp.MustCompile(`\b(LZCNT|BZHI|MULX|PDEP|PEXT|RORX|SARX|SH[LR]X)[LQ]\b`)
)

// beyond returns the first thing in an amd64 kernel that its name does not allow.
func beyond(name, source string) string {
	code := comment.ReplaceAllString(source, "")
	for _, set := range []struct {
		name         string
		instructions *regexp.Regexp
	}{{"avx512", needsAVX512}, {"avx", needsAVX}, {"shani", needsSHA}, {"bmi", needsBMI2}} {
		if found := set.instructions.FindString(code); found != "" && !strings.Contains(name, set.name) {
			return found
		}
	}
	return ""
}

func TestBeyond(t *testing.T) {
	for _, c := range []struct{ name, source, want string }{
		{"avx512", "VPRORD $2, Z31, Y16", ""},
		{"avx2", "VPADDD Y0, Y1, Y15 // not Y16", ""},
		{"avx2", "VPADDD Y0, Y1, Y16", "Y16"},
		{"avx2", "VPRORD $2, Y0, Y1", "VPRORD"},
		{"avx2", "VPBROADCASTD DX, Y0", "VPBROADCASTD DX,"},
		{"avx2", "RORXL $2, AX, BX", "RORXL"},
		{"bmi_avx2", "RORXL $2, AX, BX", ""},
		{"avx512", "SHA256MSG1 X0, X1", "SHA256MSG1"},
		{"shani", "MOVOU (AX), X15", ""},
		{"shani", "MOVOU (AX), X31", "X31"},
		{"shani", "VMOVQ (AX), X0", "VMOVQ"},
	} {
		if got := beyond(c.name, c.source); got != c.want {
			t.Errorf("%s in a %s file: got %q, want %q", c.source, c.name, got, c.want)
		}
	}
}

func TestKernelsKeepToTheirNames(t *testing.T) {
	module := os.DirFS("../..")
	if _, err := fs.Stat(module, "go.mod"); err != nil {
		t.Skip("not run from the source tree")
	}
	kernels := 0
	err := fs.WalkDir(module, ".", func(file string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(file, "_amd64.s") {
			return err
		}
		kernels++
		source, err := fs.ReadFile(module, file)
		if found := beyond(path.Base(file), string(source)); found != "" {
			t.Errorf("%s uses %s", file, found)
		}
		return err
	})
	if err != nil || kernels == 0 {
		t.Errorf("read %d kernels: %v", kernels, err)
	}
}
