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
//
// A function that returns a pointer must return unsafe.Pointer. Before v0.11, purego returns a
// typed pointer through memory that another goroutine's call may meanwhile overwrite.
func (l Library) Bind(api any) error {
	fields := reflect.ValueOf(api).Elem()
	for i := range fields.NumField() {
		field := fields.Type().Field(i)
		name := field.Tag.Get("c")
		if field.Type.NumOut() > 0 && field.Type.Out(0).Kind() == reflect.Pointer {
			return fmt.Errorf("%s is declared to return a typed pointer", name)
		}
		address, err := lookup(l.handle, name)
		if err != nil {
			return fmt.Errorf("it has no function %s: %w", name, err)
		}
		register(fields.Field(i).Addr().Interface(), address)
	}
	return nil
}
