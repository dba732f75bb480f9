package cachefile

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/powhash/powhash/internal/waitgroup"
)

func read(d Dir, key string) (payload []byte, ok bool) {
	ok = d.Read(key, func(size int64) []byte { payload = make([]byte, size); return payload })
	return payload, ok
}

func names(d Dir) (list []string) {
	entries, _ := os.ReadDir(string(d))
	for _, e := range entries {
		list = append(list, e.Name())
	}
	return list
}

// The file in testdata was put together from the package's comment, with another
// language's SHA-256. Every later release must read it.
func TestVersion1(t *testing.T) {
	const name, key, payload = "powhash-2c70e12b7a0646f92279f427c7b38e73.cache", "key", "the payload"
	want, err := os.ReadFile("testdata/version1.bin")
	if err != nil {
		t.Fatal(err)
	}
	d := Dir(filepath.Join(t.TempDir(), "new", "folder"))
	succeed(t, d.Write(key, []byte(payload)))
	if got, err := os.ReadFile(filepath.Join(string(d), name)); err != nil || !bytes.Equal(got, want) {
		t.Fatalf("wrote %q, %v; want %q", got, err, want)
	}
	if got, ok := read(d, key); !ok || string(got) != payload {
		t.Errorf("read %q, %v", got, ok)
	}
	if d.Read(key, func(int64) []byte { return make([]byte, 5) }) {
		t.Error("a payload of another size was taken")
	}
}

func TestDamageIsAMiss(t *testing.T) {
	d := Dir(t.TempDir())
	succeed(t, d.Write("key", []byte("payload")))
	succeed(t, d.Write("foreign", []byte("payload")))
	whole, _ := os.ReadFile(d.path("key"))
	foreign, _ := os.ReadFile(d.path("foreign"))

	damaged := [][]byte{foreign, append(slices.Clone(whole), 0)}
	for i := range whole {
		changed := slices.Clone(whole)
		changed[i] ^= 0x10
		damaged = append(damaged, changed, whole[:i])
	}
	for _, file := range damaged {
		if err := os.WriteFile(d.path("key"), file, 0o600); err != nil {
			t.Fatal(err)
		}
		if _, ok := read(d, "key"); ok {
			t.Fatalf("%q was taken", file)
		}
	}
}

func TestUnwritableFolder(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	blocked := Dir(t.TempDir())
	if err := os.MkdirAll(filepath.Join(blocked.path("key"), "inside"), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, d := range []Dir{"", Dir(file), Dir(filepath.Join(file, "below")), blocked} {
		if err := d.Write("key", []byte("payload")); (err == nil) != (d == "") {
			t.Errorf("writing to %q gave %v", d, err)
		}
		if _, ok := read(d, "key"); ok {
			t.Errorf("%q holds the file", d)
		}
	}
	if left := names(blocked); len(left) != 1 {
		t.Errorf("a failed write left %v", left)
	}
}

func TestLeastRecentlyUsedGoFirst(t *testing.T) {
	d := Dir(t.TempDir())
	age := func(path string, hours int) {
		if err := os.Chtimes(path, time.Time{}, time.Now().Add(-time.Duration(hours)*time.Hour)); err != nil {
			t.Fatal(err)
		}
	}
	others := map[string]int{filepath.Join(string(d), "powhash-notes.cache"): 99, d.path("x") + ".1" + partial: 0, d.path("y") + ".2" + partial: 2}
	for path, hours := range others {
		if err := os.WriteFile(path, make([]byte, 9000), 0o600); err != nil {
			t.Fatal(err)
		}
		age(path, hours)
	}
	for i, key := range []string{"a", "b", "c"} {
		succeed(t, d.write(key, make([]byte, 1000), 3500))
		age(d.path(key), 9-i)
	}
	read(d, "a")
	succeed(t, d.write("d", make([]byte, 1000), 3500))
	if d.write("too large", make([]byte, 3500), 3500) == nil {
		t.Error("a file over the limit gave no error")
	}

	want := []string{"powhash-notes.cache", filepath.Base(d.path("x")) + ".1" + partial}
	for _, key := range []string{"a", "c", "d"} {
		want = append(want, filepath.Base(d.path(key)))
	}
	slices.Sort(want)
	if diff := cmp.Diff(want, names(d)); diff != "" {
		t.Errorf("the folder's files (-want +got):\n%s", diff)
	}

	succeed(t, d.Write("large", make([]byte, small)))
	age(d.path("large"), 1)
	for i := range countLimit + 10 {
		succeed(t, d.Write(fmt.Sprint(i), nil))
	}
	if _, ok := read(d, "large"); !ok {
		t.Error("small files pushed out a large one")
	}
	if n := len(names(d)) - 3; n != countLimit {
		t.Errorf("the folder holds %d files, want %d", n, countLimit)
	}
}

func TestConcurrentWriters(t *testing.T) {
	d := Dir(t.TempDir())
	var writers waitgroup.Group
	for i := range 4 {
		writers.Go(func() {
			for range 20 {
				_ = d.Write("key", bytes.Repeat([]byte{byte(i)}, 100_000)) // Windows cannot replace a file that is open
				if got, ok := read(d, "key"); ok && bytes.Count(got, got[:1]) != 100_000 {
					t.Error("read a mixture")
				}
			}
		})
	}
	writers.Wait()
	if _, ok := read(d, "key"); !ok || len(names(d)) != 1 {
		t.Errorf("the folder holds %v, and reading gives %v", names(d), ok)
	}
}

func FuzzDecode(f *testing.F) {
	file, err := os.ReadFile("testdata/version1.bin")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(file, "key")
	f.Fuzz(func(t *testing.T, file []byte, key string) {
		var payload []byte
		ok := decode(bytes.NewReader(file), int64(len(file)), key, func(size int64) []byte {
			if size > int64(len(file)) {
				t.Fatalf("asked for %d bytes", size)
			}
			payload = make([]byte, size)
			return payload
		})
		if head := header(key, int64(len(payload))); ok && !bytes.Equal(file, slices.Concat(head, payload, checksum(head, payload))) {
			t.Errorf("took %q, which Write would not give", file)
		}
	})
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Error(err)
	}
}
