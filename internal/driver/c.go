package driver

import (
	"bytes"
	"fmt"
	"unsafe"
)

// Value returns the address and size of a launch's argument that is not a Buffer.
func Value(arg any) (unsafe.Pointer, uintptr, error) {
	switch v := arg.(type) {
	case uint32:
		return unsafe.Pointer(&v), 4, nil
	case uint64:
		return unsafe.Pointer(&v), 8, nil
	case []uint32:
		return unsafe.Pointer(unsafe.SliceData(v)), 4 * uintptr(len(v)), nil
	}
	return nil, 0, fmt.Errorf("powhash: a kernel cannot take an argument of type %T", arg)
}

// Text returns the C string at the start of b.
func Text(b []byte) string {
	text, _, _ := bytes.Cut(b, []byte{0})
	return string(bytes.TrimSpace(text))
}
