package progpow

import (
	"context"
	"crypto/sha256"
	"embed"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/engine"
	"github.com/powhash/powhash/internal/testing/conformance"
)

// storedCache is the file that the release 169d768 wrote for epoch 1 of tiny(KawPow).
//
//go:embed testdata/cache-version1
var storedCache embed.FS

func skipIfBigEndian(t *testing.T) {
	if binary.NativeEndian.Uint16([]byte{0, 1}) == 1 {
		t.Skip("the stored files are of a little-endian machine")
	}
}

func TestStoredCacheIsReadAndNotBuilt(t *testing.T) {
	skipIfBigEndian(t)
	dir := t.TempDir()
	if err := os.CopyFS(dir, storedCache); err != nil {
		t.Fatal(err)
	}
	hash := func(c powhash.Config, built ...uint64) powhash.Result {
		var log buildLog
		c.Progress = log.note
		h := conformance.Open(t, tiny(KawPow), c)
		defer h.Close()
		result, err := h.Hash(context.Background(), NewWork([32]byte{1}, 2, 7500))
		if err != nil {
			t.Fatal(err)
		}
		log.expect(t, "cache", built...)
		return result
	}
	got := hash(powhash.Config{CacheDir: filepath.Join(dir, "testdata", "cache-version1")})
	want := hash(powhash.Config{Backend: engine.Reference}, 1)
	if diff := cmp.Diff(want, got, conformance.CmpHashes); diff != "" {
		t.Errorf("the result from the stored cache (-want +got):\n%s", diff)
	}
}

// A real cache is too large to keep here, so its file is compared with the name and
// the SHA-256 of the one that 169d768 wrote.
func TestRealCacheFileIsUnchanged(t *testing.T) {
	skipIfBigEndian(t)
	if testing.Short() {
		t.Skip("it builds an epoch")
	}
	const (
		name = "powhash-599990939915a694b2d67b1900e7f3a1.cache"
		sum  = "fd83d0d88abfa397bac660b4e353e4d5a2a4a0c566f2989b58b18336aeb7ea68"
	)
	dir := t.TempDir()
	if err := conformance.OpenReady(t, KawPow, powhash.Config{CacheDir: dir}, 0).Close(); err != nil {
		t.Fatal(err)
	}
	content, err := os.ReadFile(filepath.Join(dir, name))
	if got := fmt.Sprintf("%x", sha256.Sum256(content)); err != nil || got != sum {
		t.Errorf("the file has the SHA-256 %s: %v", got, err)
	}
}
