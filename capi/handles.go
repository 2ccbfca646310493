package main

import (
	"sync"
	"sync/atomic"
	"unsafe"

	pointer "github.com/mattn/go-pointer"

	"gocuda/engine/family"
)

// slot is what a handle points to. It is empty once the handle is freed.
type slot = atomic.Pointer[any]

// retired keeps the most recently freed handles allocated. Otherwise the next handle would reuse such an address, and a
// use after free would reach another block instead of failing.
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

// find returns a handle's value and its slot. The slot is nil unless the handle is live and holds a T.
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

// lookUp checks a handle, and returns its value.
func lookUp[T any](handle unsafe.Pointer) T {
	value, s := find[T](handle)
	if s == nil {
		panic(family.BadArgument("gocuda: a handle is NULL, freed or of the wrong kind"))
	}
	return value
}

// release frees a handle, if it holds a T.
func release[T any](handle unsafe.Pointer) {
	if _, s := find[T](handle); s == nil || s.Swap(nil) == nil {
		return
	}
	retired.Lock()
	defer retired.Unlock()
	pointer.Unref(retired.handles[retired.next])
	retired.handles[retired.next], retired.next = handle, (retired.next+1)%len(retired.handles)
}
