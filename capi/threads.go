package main

// #cgo LDFLAGS: -Wl,--wrap=pthread_create
import "C"

import (
	"math/bits"
	"runtime"
	"sync"
	"time"
)

// A thread that returns from Go to C keeps its P (one of GOMAXPROCS scheduling slots) until sysmon, the runtime's monitor
// thread, retakes it. So does a goroutine that runs a kernel. So that none waits for sysmon, each core has two Ps, and
// there is one more for each block whose thread drives an island.
var processors struct {
	sync.Mutex
	cores, blocks int
}

// The heartbeat bounds a stall in Go 1.26's runtime (proc.go). On the way back to C, reentersyscall tests gcwaiting, and
// only then marks its goroutine _Gsyscall. If stopTheWorldWithSema sets gcwaiting and makes its one pass over the Ps in
// between, it neither takes that thread's P nor is given it. If the thread now waits in C for another block, only sysmon
// can retake the P, and while gcwaiting is set, sysmon sleeps until the next timer, or for a minute if there is none.
// tests/capi/stall.c reproduces it.
const heartbeat = 50 * time.Millisecond

// ballast is never touched, and so takes no memory. It counts as live, which lets as much garbage gather between two
// collections: without it, the engine's small heap is collected a hundred times a second where packets are short.
var ballast []byte

func init() {
	ballast = make([]byte, 8<<20)
	go func() {
		for {
			time.Sleep(heartbeat)
		}
	}()
	processors.cores = 2 * runtime.GOMAXPROCS(0)
	countCallers(0)
}

// countCallers adjusts the count of those blocks. Changing GOMAXPROCS stops the world, so it only grows, and the
// blocks' part of it by powers of two.
func countCallers(more int) {
	processors.Lock()
	defer processors.Unlock()
	processors.blocks += more
	if wanted := processors.cores + 1<<bits.Len(uint(processors.blocks|7)); wanted > runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(wanted)
	}
}

func (t *twin) setCalling(calling bool) {
	if calling != t.calling {
		countCallers(int(flag(calling) - flag(t.calling)))
		t.calling = calling
	}
}
