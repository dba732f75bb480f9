// Package cachefile keeps the results of slow builds on disk.
//
// A cache only saves time, so a file that is cut, changed or foreign is a miss, and
// a failed write is only worth reporting. Files appear by rename, so processes may
// share a folder.
//
// A file is, with integers little-endian:
//
//	8 bytes   "powhash\n"
//	4 bytes   the format's version, 1
//	4 bytes   the length of the key
//	8 bytes   the length of the payload
//	          the key, then the payload
//	32 bytes  SHA-256 of all that comes before
package cachefile

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"
)

const (
	magic   = "powhash\n"
	version = 1

	prefix, suffix = "powhash-", ".cache"
)

// A Dir is a folder of cache files. The empty Dir holds nothing.
type Dir string

func (d Dir) path(key string) string {
	sum := sha256.Sum256([]byte(key))
	return filepath.Join(string(d), fmt.Sprintf("%s%x%s", prefix, sum[:16], suffix))
}

func header(key string, size int64) []byte {
	b := binary.LittleEndian.AppendUint32([]byte(magic), version)
	b = binary.LittleEndian.AppendUint32(b, uint32(len(key)))
	b = binary.LittleEndian.AppendUint64(b, uint64(size))
	return append(b, key...)
}

// Read reports whether it found a whole file with the key, which must name all
// that the payload depends on. It reads the payload into buffer(size), and gives
// up if that has another length. After a miss the buffer may hold anything.
func (d Dir) Read(key string, buffer func(size int64) []byte) bool {
	if d == "" {
		return false
	}
	path := d.path(key)
	// Opening anything else, such as a pipe, could block.
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }()
	if !decode(f, info.Size(), key, buffer) {
		return false
	}
	_ = os.Chtimes(path, time.Time{}, time.Now()) // prune removes the least recently used files first
	return true
}

func decode(r io.Reader, fileSize int64, key string, buffer func(size int64) []byte) bool {
	size := fileSize - int64(len(header(key, 0))) - sha256.Size
	if size < 0 {
		return false
	}
	want := header(key, size)
	if !next(r, want) {
		return false
	}
	payload := buffer(size)
	if int64(len(payload)) != size {
		return false
	}
	_, err := io.ReadFull(r, payload)
	return err == nil && next(r, checksum(want, payload))
}

// next reports whether want is what r gives next.
func next(r io.Reader, want []byte) bool {
	got := make([]byte, len(want))
	_, err := io.ReadFull(r, got)
	return err == nil && bytes.Equal(got, want)
}

func checksum(header, payload []byte) []byte {
	h := sha256.New()
	h.Write(header)
	h.Write(payload)
	return h.Sum(nil)
}

// Write stores the payload under the key, and removes old files if the folder is full.
func (d Dir) Write(key string, payload []byte) error {
	if d == "" {
		return nil
	}
	if err := d.write(key, payload, sizeLimit); err != nil {
		return fmt.Errorf("powhash: cannot write to CacheDir %q: %w", string(d), err)
	}
	return nil
}

func (d Dir) write(key string, payload []byte, limit int64) error {
	head := header(key, int64(len(payload)))
	size := int64(len(head)) + int64(len(payload)) + sha256.Size
	if size > limit {
		return fmt.Errorf("a file of %d bytes is over the folder's limit of %d", size, limit)
	}
	if err := os.MkdirAll(string(d), 0o777); err != nil {
		return err
	}
	d.prune(limit - size)

	path := d.path(key)
	f, err := os.CreateTemp(string(d), filepath.Base(path)+".*"+partial)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, io.MultiReader(bytes.NewReader(head), bytes.NewReader(payload), bytes.NewReader(checksum(head, payload))))
	err = errors.Join(err, f.Close())
	if err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		_ = os.Remove(f.Name())
	}
	return err
}
