package nvrtc

import (
	"slices"
	"strings"
	"testing"
)

// Otherwise a user could not pick version 12 on a machine that also has 13.
func TestEveryVersionUnderCUDAPathComesFirst(t *testing.T) {
	root := t.TempDir()
	t.Setenv("CUDA_PATH", root)
	paths := libraries()
	elsewhere := slices.IndexFunc(paths, func(path string) bool { return !strings.HasPrefix(path, root) })
	if !slices.ContainsFunc(paths[:elsewhere], func(path string) bool { return strings.Contains(path[len(root):], "12") }) {
		t.Errorf("the order is %q", paths)
	}
}
