package usercode

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// maxLog bounds the characters of a compiler's log, which repeats a line for each mistake in it.
const maxLog = 8000

// NVIDIA's OpenCL ignores #line, and counts from the start of the whole source. It also
// warns about every entry point, whatever its options say.
var (
	wholeSourceLine   = regexp.MustCompile(`(?m)^<kernel>:(\d+):`)
	entryPointWarning = regexp.MustCompile(`(?m)^.*Warning: Function powhash_.*\n`)
)

// hints explain the compilers' messages for the usual mistakes, in the terms of the Kernel's contract.
var hints = []struct {
	symptom *regexp.Regexp
	mend    string
}{
	{regexp.MustCompile(`(?m)^.*(error|symbol|Unresolved).*pow_hash|arguments to kernel functions`), "It must define FUNCTION void pow_hash(JOB u32 *job, u64 nonce, u32 digest[8]), with just those types."},
	{regexp.MustCompile(`changes address space|"const u32 \*"`), "A pointer into the job needs JOB, and a CONSTANT table can be used only by its name."},
	{regexp.MustCompile(`redefinition|already been defined|invalid redeclaration`), "It may define a name only once, and u32, rotl32 and the others that Params.Kernel lists are defined already."},
	{regexp.MustCompile(`host function`), "Every function needs FUNCTION."},
	{regexp.MustCompile(`host variable|constant address space|undefined in device code`), "A table outside a function needs CONSTANT."},
	{regexp.MustCompile(`is undefined|undeclared|unknown type name|implicit declaration|file not found|cannot open source|could not open source`),
		"It must be both OpenCL C and CUDA C++, so it has no headers and neither's own names: use u32, u64, rotl32 and the others that Params.Kernel lists."},
}

// CompileError returns a compiler's error with the Kernel's own line numbers.
func (s Source) CompileError(err error) error {
	log := entryPointWarning.ReplaceAllString(err.Error(), "")
	log = wholeSourceLine.ReplaceAllStringFunc(log, func(place string) string {
		n, _ := strconv.Atoi(wholeSourceLine.FindStringSubmatch(place)[1]) // the pattern has only digits
		if n <= s.ownLines {
			return fmt.Sprintf("prelude:%d:", n)
		}
		return fmt.Sprintf("Kernel:%d:", n-s.ownLines)
	})
	// The log quotes the Kernel, which may have any bytes.
	log = strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) || r == '\n' || r == '\t' {
			return r
		}
		return -1
	}, log)
	text := fmt.Sprintf("custom: the Kernel of %s does not compile: %.*s", s.name, maxLog, log)
	for _, hint := range hints {
		if hint.symptom.MatchString(log) {
			text += "\n" + hint.mend
		}
	}
	return reworded{text, err}
}
