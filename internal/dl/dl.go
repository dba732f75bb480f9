// Package dl loads C libraries at run time, without cgo.
package dl

import (
	"errors"
	"fmt"
	"reflect"
)

// A Library is loaded for the life of the process: GPU drivers start threads of
// their own, and are not safe to unload.
type Library struct {
	handle uintptr
}

// Open loads the first of the named libraries that it can.
func Open(names ...string) (Library, error) {
	failure := errors.New("there is no such library for this system")
	for i, name := range names {
		handle, err := open(name)
		if err == nil {
			return Library{handle}, nil
		}
		if i == 0 {
			failure = err
		}
	}
	return Library{}, failure
}

// Bind sets each field of the struct at api to the C function that its tag names.
func (l Library) Bind(api any) error {
	fields := reflect.ValueOf(api).Elem()
	for i := range fields.NumField() {
		name := fields.Type().Field(i).Tag.Get("c")
		address, err := lookup(l.handle, name)
		if err != nil {
			return fmt.Errorf("it has no function %s: %w", name, err)
		}
		register(fields.Field(i).Addr().Interface(), address)
	}
	return nil
}
