package filemap

import (
	"bytes"
	"math"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/pkg/errors"

	"gocuda/engine/device"
	"gocuda/engine/report"
)

const (
	everything = math.MaxInt64
	// pieceBytes are locked at once. That takes about as long as uploading them, so locking begins nearest pieces ahead of
	// the source, and goes as far as farthest.
	pieceBytes        = 64 << 20
	nearest, farthest = 2, 4
	// So many pieces are being locked at most. Unless all are kept, mostHeld are locked or wait to be unlocked.
	mostLocking, mostHeld = 2, 2 * farthest
	// Locking pauses when it meets a piece that is not in the page cache, and for longer when it is refused.
	uncachedPause, refusedPause = 100 * time.Millisecond, 10 * time.Second
	// memoryShare is the part of the host's memory that a process locks at most, for all its files.
	memoryShare = 8
)

// lockedBytes are those of all the process's pieces, and budget is their limit.
var (
	lockedBytes atomic.Int64
	budget      = sync.OnceValue(func() int64 { return hostMemory() / memoryShare })
)

// hostMemory returns the machine's bytes, or its container's.
func hostMemory() int64 {
	var info syscall.Sysinfo_t
	_ = syscall.Sysinfo(&info)
	total := int64(info.Totalram) * int64(info.Unit)
	text, _ := os.ReadFile("/sys/fs/cgroup/memory.max")
	if limit, err := strconv.ParseInt(string(bytes.TrimSpace(text)), 10, 64); err == nil {
		return min(total, limit)
	}
	return total
}

// piece is some whole items of a recording, in a mapping of their own.
type piece struct {
	offset, bytes int64 // in the file
	// memory is nil until they are locked.
	memory []byte
	unlock func()
	// users counts its loans, the copies that read it, the thread that locks it, and its entry in wanted.
	users int
}

// pieces are a Lender's.
type pieces struct {
	device     device.FilePinner
	pieceBytes int64
	// file is nil unless the recording may be mapped.
	file *file
	// wanted has the pieces that are locked or being locked, by their numbers. The source is in the current one.
	wanted  map[int64]*piece
	current int64
	// played counts the bytes that the source has given of the recording.
	played int64
	// No locking begins before notBefore.
	notBefore     time.Time
	locking, held int
	lockEnded     sync.Cond
	threads       sync.WaitGroup
}

// stride returns the bytes of every piece but the last.
func (l *Lender) stride() int64 {
	return max(l.pieceBytes/l.recording.ItemBytes, 1) * l.recording.ItemBytes
}

func (l *Lender) count() int64 { return (l.recording.bytes()-1)/l.stride() + 1 }

// locate returns the number of the piece that has a byte of the recording, and the bytes that it has from there on.
func (l *Lender) locate(at int64) (number, left int64) {
	return at / l.stride(), min(l.stride()-at%l.stride(), l.recording.bytes()-at)
}

// keeps reports whether pieces stay locked for the next pass.
func (l *Lender) keeps() bool { return l.recording.Repeats && l.recording.bytes() <= budget() }

// locks reports whether more pieces should be locked now. Those that are kept pay whatever they cost, if there is a second pass.
func (l *Lender) locks() bool {
	pays := l.trial.maps || l.trial.fast() && l.keeps() && l.played > l.recording.bytes()
	return l.file != nil && (pays || l.options.Eager) && !time.Now().Before(l.notBefore)
}

// moveTo makes a piece the current one, and returns it if it is locked.
func (l *Lender) moveTo(number int64) *piece {
	if l.current = number; !l.keeps() {
		for other := range l.wanted {
			ahead := other - number
			if ahead < 0 && l.recording.Repeats {
				ahead += l.count()
			}
			if ahead < 0 || ahead > farthest {
				l.drop(other)
			}
		}
	}
	l.lockAhead()
	for l.options.Eager && l.locking > 0 && l.locked(number) == nil {
		l.lockEnded.Wait()
	}
	return l.locked(number)
}

func (l *Lender) locked(number int64) *piece {
	if p := l.wanted[number]; p != nil && p.memory != nil {
		return p
	}
	return nil
}

// lockAhead starts to lock the next pieces that the source will come to.
func (l *Lender) lockAhead() {
	if !l.locks() {
		return
	}
	first := int64(nearest)
	if l.options.Eager {
		first = 0
	}
	for ahead := first; ahead <= farthest && l.locking < mostLocking && (l.held < mostHeld || l.keeps() || l.options.Eager); ahead++ {
		number := l.current + ahead
		if l.recording.Repeats {
			number %= l.count()
		}
		if number < l.count() && l.wanted[number] == nil {
			l.startLocking(number)
		}
	}
}

func (l *Lender) startLocking(number int64) {
	_, bytes := l.locate(number * l.stride())
	if lockedBytes.Add(bytes) > budget() {
		lockedBytes.Add(-bytes)
		return
	}
	p, f := &piece{offset: l.recording.Start + number*l.stride(), bytes: bytes, users: 2}, l.file
	if l.wanted == nil {
		l.wanted = map[int64]*piece{}
	}
	l.wanted[number], l.locking, l.held = p, l.locking+1, l.held+1
	l.threads.Add(1)
	go func() {
		defer l.threads.Done()
		memory, unlock, err := f.lock(l.device, p.offset, p.bytes)
		refused := err != nil && !errors.Is(err, errUncached)
		if refused && l.options.Eager {
			report.Log(report.Warning, errors.Wrapf(err, "gocuda: %q is read, and not mapped", f.os.Name()).Error())
		}
		defer l.lock().Unlock()
		p.memory, p.unlock, l.locking = memory, unlock, l.locking-1
		if err != nil && l.wanted[number] == p {
			l.drop(number)
		}
		if err != nil && l.file == f {
			l.pause(refused)
		}
		l.letGo(p)
		l.lockAhead()
		l.lockEnded.Broadcast()
	}()
}

func (l *Lender) pause(refused bool) {
	if l.notBefore = time.Now().Add(uncachedPause); refused {
		l.notBefore = time.Now().Add(refusedPause)
	}
}

func (l *Lender) drop(number int64) {
	l.letGo(l.wanted[number])
	delete(l.wanted, number)
}

func (l *Lender) dropAll() {
	for number := range l.wanted {
		l.drop(number)
	}
}

// letGo unlocks a piece after its last user, on another thread.
func (l *Lender) letGo(p *piece) {
	if p.users--; p.users > 0 {
		return
	}
	l.threads.Add(1)
	go func() {
		defer l.threads.Done()
		if p.unlock != nil {
			p.unlock()
		}
		lockedBytes.Add(-p.bytes)
		defer l.lock().Unlock()
		l.held--
	}()
}
