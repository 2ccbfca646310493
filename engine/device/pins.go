package device

import (
	"sync"
	"unsafe"
)

// Pins are the host buffers that a driver has page-locked. Each is locked once, however many blocks use it. The zero
// value is ready, and safe for concurrent use.
type Pins struct {
	mutex   sync.Mutex
	buffers map[uintptr]*pin
}

type pin struct {
	bytes, users int
	unlock       func()
}

func address(host []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(host))) }

// Add keeps a buffer pinned until release is called. For its first user it calls lock, which returns nil if it fails.
func (p *Pins) Add(host []byte, lock func() (unlock func())) (release func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	held := p.buffers[address(host)]
	if held == nil {
		if held = (&pin{bytes: len(host), unlock: lock()}); held.unlock == nil {
			return func() {}
		}
		if p.buffers == nil {
			p.buffers = map[uintptr]*pin{}
		}
		p.buffers[address(host)] = held
	}
	held.users++
	return func() {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		if held.users--; held.users == 0 {
			delete(p.buffers, address(host))
			held.unlock()
		}
	}
}

// Contains reports whether memory lies wholly in one of the buffers.
func (p *Pins) Contains(part []byte) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for first, held := range p.buffers {
		if at := address(part); at >= first && at+uintptr(len(part)) <= first+uintptr(held.bytes) {
			return true
		}
	}
	return false
}
