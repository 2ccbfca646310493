package main

import (
	"sync"
	"sync/atomic"
	"unsafe"

	pointer "github.com/mattn/go-pointer"
	"github.com/pkg/errors"

	"gocuda/engine/family"
)

// slot is what a handle points to. It is empty once the handle is freed.
type slot = atomic.Pointer[any]

// retired keeps the addresses of the last handles that were freed. Otherwise the very next handle would get such an
// address, and a freed handle would stand for another block.
var retired struct {
	sync.Mutex
	handles [1 << 14]unsafe.Pointer
	next    int
}

func newHandle(value any) unsafe.Pointer {
	s := new(slot)
	s.Store(&value)
	return pointer.Save(s)
}

// find returns what a handle stands for, and its slot, which is nil unless that is a T.
func find[T any](handle unsafe.Pointer) (value T, s *slot) {
	if s, ok := pointer.Restore(handle).(*slot); ok {
		if held := s.Load(); held != nil {
			if value, ok := (*held).(T); ok {
				return value, s
			}
		}
	}
	return value, nil
}

// with runs a call on what a handle stands for.
func with[T any](handle unsafe.Pointer, call func(T) error) error {
	value, s := find[T](handle)
	if s == nil {
		return errors.WithStack(family.BadArgument("gocuda: a handle is NULL, freed or of the wrong kind"))
	}
	return call(value)
}

// release frees a handle, if it stands for a T.
func release[T any](handle unsafe.Pointer) {
	if _, s := find[T](handle); s == nil || s.Swap(nil) == nil {
		return
	}
	retired.Lock()
	defer retired.Unlock()
	pointer.Unref(retired.handles[retired.next])
	retired.handles[retired.next], retired.next = handle, (retired.next+1)%len(retired.handles)
}
