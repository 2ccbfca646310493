// Package filemap lets a device upload a recording straight from the page cache.
//
// A source publishes its items as always. But where they lie in a piece of the file that is mapped and page-locked, it
// leaves their place in the scheduler's buffer empty, and lends the piece to the upload instead (lender.go). Other threads
// lock the pieces ahead of it (pieces.go), for as long as that proves no slower than reading (trial.go). It never waits
// for them: what is not locked in time is read.
//
// The CPU never reads a mapping, so a file that is cut raises no SIGBUS. Locked pages outlive the cut, so the file is
// checked after each copy. If it has changed in any way, the loans are recalled: their items are read into their places
// in the buffer after all, and go up from there.
package filemap

import (
	"os"
	"sync"
	"time"

	"gocuda/engine/device"
	"gocuda/engine/report"
)

// leastPass is the bytes of the shortest repeating recording that is mapped. Each pass is a copy of its own, and shorter
// copies are slower.
const leastPass = 1 << 20

// Recording is the part of a file that a source plays.
type Recording struct {
	File *os.File
	// It has so many Items, from the byte Start on.
	Start, Items, ItemBytes int64
	// Origin is the source's tick at which a pass begins.
	Origin  int64
	Repeats bool
}

func (r Recording) bytes() int64 { return r.Items * r.ItemBytes }

// Options are a Lender's.
type Options struct {
	// A copy from a mapping has Least bytes or more, and all the copies of an upload have Most or fewer.
	Least, Most int64
	// Eager lends all that can be lent, even where that does not pay, and waits for each piece to be locked.
	Eager bool
}

// Lender stands between one source and the one upload that reads its buffer, for one run. It is safe for concurrent use.
type Lender struct {
	options Options
	// mutex guards all that follows. No other lock is taken under it.
	mutex     sync.Mutex
	recording Recording
	pieces
	trial trial
	// loans are in the order of the stream. None of their bytes has arrived.
	loans []loan
	// sending has the piece of each copy of the upload under way, and recalled means that this upload does not count.
	sending  []*piece
	recalled bool
	// err says why some items that were lent cannot be had.
	err    error
	closed bool
}

// loan is some items that have been published, and are not in the buffer.
type loan struct {
	piece *piece
	// index counts the stream's bytes before them, and offset the file's.
	index, offset int64
	place         []byte
}

// New returns a Lender to a device.
func New(d device.FilePinner, options Options) *Lender {
	l := &Lender{options: options, pieces: pieces{device: d, pieceBytes: pieceBytes}}
	l.lockEnded.L = &l.mutex
	return l
}

func (l *Lender) lock() *sync.Mutex {
	l.mutex.Lock()
	return &l.mutex
}

// Play says what the source plays from now on. Once it returns, nothing depends on the file that was played before.
func (l *Lender) Play(r Recording) {
	defer l.lock().Unlock()
	l.play(r)
}

func (l *Lender) play(r Recording) {
	if l.recording.Origin = r.Origin; l.recording == r || l.closed {
		return
	}
	l.recall()
	l.file.close()
	l.recording, l.file, l.trial, l.played = r, nil, trial{}, 0
	if r.File != nil && l.longEnough() {
		if l.file = duplicate(r.File); l.file != nil {
			l.awaitNextStamp()
		}
	}
}

// longEnough reports whether any of the recording could come to be mapped.
func (l *Lender) longEnough() bool {
	switch r := l.recording; {
	case l.options.Eager:
		return r.bytes() >= l.options.Least
	case r.Repeats:
		return r.bytes() >= leastPass
	}
	return l.count() > nearest
}

// Lend is offered the place in the buffer of a recording's items from a tick on. It answers for so many of its first bytes,
// which are whole items: either they are lent, or the source must fill them.
func (l *Lender) Lend(r Recording, tick int64, place []byte) (bytes int64, lent bool) {
	defer l.lock().Unlock()
	if l.play(r); l.file == nil || l.err != nil {
		return int64(len(place)), false
	}
	if len(l.wanted) > 0 || l.locks() {
		l.check()
	}
	at := (tick - r.Origin) % r.Items * r.ItemBytes
	number, left := l.locate(at)
	p := l.moveTo(number)
	// While nothing is locked the source reads all at once, and so on more threads.
	if bytes = int64(len(place)); len(l.wanted) > 0 {
		bytes = min(bytes, left)
	}
	l.played += bytes
	l.trial.count(time.Now(), bytes)
	if p == nil {
		return bytes, false
	}
	p.users++
	l.loans = append(l.loans, loan{p, tick * r.ItemBytes, r.Start + at, place[:bytes]})
	return bytes, true
}

// Next says how many of the published bytes from an index on should go up next. They are in mapped, one part after the
// other, and Arrived must follow their copies. Or else mapped is nil and they are in the buffer.
func (l *Lender) Next(index, published int64) (mapped [][]byte, bytes int64, err error) {
	defer l.lock().Unlock()
	if len(l.loans) == 0 || l.err != nil {
		return nil, published, l.err
	}
	if first := l.loans[0]; first.index > index {
		return nil, min(published, first.index-index), nil
	}
	least, most := l.options.Least, min(published, l.options.Most)
	for loans := l.loans; len(loans) > 0 && loans[0].index == index+bytes && bytes < most; {
		first := loans[0]
		var length int64
		length, loans = adjoining(loans)
		length = min(length, most-bytes)
		// What is left of the piece must be enough for a copy too, or it would be read, and go up alone. A first part
		// gives way for that only if it stays enough itself.
		memory := first.piece.memory[first.offset-first.piece.offset:]
		if left := int64(len(memory)) - length; 0 < left && left < least && (mapped != nil || length >= 2*least) {
			length -= least - left
		}
		if length < least {
			if mapped == nil {
				l.endLoans(index+length, true)
				return nil, length, l.err
			}
			break
		}
		first.piece.users++
		l.sending, l.recalled = append(l.sending, first.piece), false
		mapped, bytes = append(mapped, memory[:length]), bytes+length
	}
	return mapped, bytes, nil
}

// adjoining returns the bytes of the first loans that follow each other in both the stream and one piece, and the other loans.
func adjoining(loans []loan) (bytes int64, others []loan) {
	first := loans[0]
	for len(loans) > 0 && loans[0].piece == first.piece && loans[0].index == first.index+bytes && loans[0].offset == first.offset+bytes {
		bytes, loans = bytes+int64(len(loans[0].place)), loans[1:]
	}
	return bytes, loans
}

// Arrived is told that the bytes of the last Next have been copied, and reports whether they were the file's. If not, they
// must go up again.
func (l *Lender) Arrived(index, bytes int64) (valid bool) {
	defer l.lock().Unlock()
	if !l.recalled {
		l.check()
	}
	if l.endSending(); l.recalled {
		return false
	}
	l.endLoans(index+bytes, false)
	report.Counters.BytesMapped.Add(bytes)
	return true
}

func (l *Lender) endSending() {
	for _, p := range l.sending {
		l.letGo(p)
	}
	l.sending = nil
}

// endLoans ends those of the stream's bytes before an index. With fill, it reads them into their places.
func (l *Lender) endLoans(before int64, fill bool) {
	for len(l.loans) > 0 && l.loans[0].index < before {
		first := &l.loans[0]
		bytes := min(before-first.index, int64(len(first.place)))
		if fill && l.err == nil {
			l.err = l.file.read(first.place[:bytes], first.offset)
		}
		if first.index, first.offset, first.place = first.index+bytes, first.offset+bytes, first.place[bytes:]; len(first.place) == 0 {
			l.letGo(first.piece)
			l.loans = l.loans[1:]
		}
	}
}

// check recalls the loans if the file has changed, and then leaves it alone for a while.
func (l *Lender) check() {
	if l.file.changed() {
		l.recall()
		l.awaitNextStamp()
	}
}

// awaitNextStamp puts locking off until any further change of the file would show in its stamp.
func (l *Lender) awaitNextStamp() {
	if l.notBefore = time.Now(); !l.options.Eager {
		l.notBefore = l.notBefore.Add(l.file.stamp.resolution())
	}
}

func (l *Lender) recall() {
	l.endLoans(everything, true)
	l.dropAll()
	l.recalled = true
}

// Close returns once nothing is locked or mapped. No copy may be under way, and none may follow.
func (l *Lender) Close() {
	l.mutex.Lock()
	l.endLoans(everything, false)
	l.play(Recording{})
	l.endSending()
	l.closed = true
	l.mutex.Unlock()
	l.threads.Wait()
}
