package island

import (
	"slices"
	"sync/atomic"
	"time"

	"gocuda/engine/report"
)

// Scheduler keeps a block's books for its island's driver. Its methods are called from any thread, one at a time for the
// whole island, from Begin until the block finishes, or any of the island's blocks stops.
type Scheduler interface {
	// Look posts the block's messages, and then fills in all of a call but its results.
	Look(*Call) error
	// Account applies the results: the tags, the rate, and each port's Count.
	Account(*Call) error
	// Await says what should next lead to a Drive, beside a message.
	Await(*Call, Awaited)
	// WakeWriter tells the writer of an input that is not linked that items have been consumed.
	WakeWriter(port int)
	// Finish says that the block has given its last item.
	Finish()
}

// Awaited is what a block's own thread watches for.
type Awaited int

// The values of Awaited.
const (
	Nothing Awaited = iota
	// Items come on an input that is not linked, or it ends.
	Items
	// Room is made by the reader of an output that is not a ghost, or that finishes.
	Room
)

const (
	// patience is how long a block's own thread drives. It must get back to watching its buffers.
	patience = 600 * time.Microsecond

	// A batch gathers for restFactor times as long as it took to launch the last one, so that launching takes a small part of
	// the time. That is only if the last took slowLaunch, and had fastBatch bytes, which nearly fill a stock buffer.
	restFactor, longestRest = 4, 8 * time.Millisecond
	slowLaunch, fastBatch   = 100 * time.Microsecond, stockBufferBytes * 3 / 4
	// If no input comes to end a rest, its source may be waiting for that very batch. The alarm then ends it after
	// alarmDelay, and so many batches go without one.
	alarmDelay, restlessBatches = 500 * time.Microsecond, 32
)

// driver advances an island in rounds. It has no thread of its own, and never waits: whoever has news for it drives,
// unless someone else is at it. The island's lock guards all but the atomic members.
type driver struct {
	// driven means that the blocks have Schedulers. Otherwise they get calls of Work.
	driven bool
	// going is set from Begin until a block stops.
	going atomic.Bool
	// wanted means that there is news since the last round began.
	wanted atomic.Bool

	// now is when the round began. open means that the device can take a batch, and admitting that the entries let one in.
	now             time.Time
	open, admitting bool
	// Entries hold their items back until restEnd, unless one is pressed for room.
	restEnd time.Time
	pressed bool
	// holding means that the alarm is set, for items that are held back.
	holding bool
	alarm   *time.Timer
	// lastUpload is when one last arrived.
	lastUpload time.Time
	// restless counts the batches that are still to go without a rest.
	restless int
	// admitted is how many bytes had been uploaded when the last batch was let in.
	admitted int64

	// wasStalled means that some node was, in the last round. calm grows while none is, and else shrinks.
	wasStalled bool
	calm       time.Duration
	// halvings is how often that has halved the caution.
	halvings atomic.Int64
}

// Begin sets the drivers of some open blocks going.
func Begin(blocks ...*Block) {
	for _, b := range blocks {
		if n := b.join(); n != nil && n.island.driven && !n.island.going.Swap(true) {
			go n.island.drive()
		}
	}
}

// Drive advances the block's island as far as it can go without waiting. The block's thread calls it whenever a message
// or the Awaited has come.
func (b *Block) Drive() {
	if n, isl := b.linked(); isl != nil {
		report.Counters.WakeUps.Add(1)
		n.due.Store(true)
		isl.driveFor(patience)
	}
}

// nudge has the driver look at a node again, without keeping the caller.
func (n *node) nudge() {
	n.due.Store(true)
	go n.island.drive()
}

func (isl *island) drive() { isl.driveFor(0) }

// driveFor makes rounds while they bring progress. After a time, unless that is 0, another thread takes over.
func (isl *island) driveFor(most time.Duration) {
	began := time.Now()
	for isl.wanted.Store(true); isl.wanted.Load() && isl.going.Load(); {
		if most > 0 && time.Since(began) > most {
			go isl.drive()
			return
		}
		if !isl.TryLock() {
			return // the holder sees wanted once it has unlocked
		}
		if isl.wanted.Store(false); isl.going.Load() && isl.round() {
			isl.wanted.Store(true)
		}
		isl.Unlock()
	}
}

// unlock is for all who hold the island's lock for anything but a round.
func (isl *island) unlock() {
	if isl.Unlock(); isl.wanted.Load() && isl.going.Load() {
		go isl.drive()
	}
}

// round visits each node that may be able to move, writers first, and then launches what they have published. So a batch
// goes through the whole island, and siblings share their launches. It reports whether anything happened.
func (isl *island) round() (progress bool) {
	if isl.ended.Load() {
		isl.finishAll()
		return false
	}
	defer func() { progress = progress || isl.ended.Load() }()
	defer isl.failOnPanic()
	ex := isl.executor
	isl.passTime(time.Now())
	ex.Collect()
	isl.open = !ex.Saturated()
	isl.admitting = isl.open && (isl.pressed || !isl.now.Before(isl.restEnd))

	for _, n := range isl.nodes {
		if !n.finished && (n.due.Load() || n.canRelease() || n.ready && n.canTake()) && !isl.ended.Load() {
			progress = n.visit() || progress
		}
	}
	for _, f := range isl.feeds {
		f.wakeWriter()
	}
	admits, holds := isl.entries()
	progress = isl.launch() || progress
	ex.Watch()
	if isl.fail(ex.Err()); admits {
		isl.rest()
	} else if holds && isl.now.Before(isl.restEnd) && !isl.holding {
		isl.setAlarm()
	}
	isl.wasStalled = isl.stalled()
	return progress || !isl.open && !ex.Saturated() || slices.ContainsFunc(isl.nodes, func(n *node) bool { return n.due.Load() && !n.finished })
}

// entries reports whether this round lets new items in, and whether it holds any back.
func (isl *island) entries() (admits, holds bool) {
	for _, f := range isl.feeds {
		for _, in := range f.readers {
			if n := in.node; n.entry && n.uncommitted {
				admits, holds = admits || !n.held(), holds || n.held()
			}
		}
	}
	return admits, holds
}

// rest decides when the next batch is let in, now that one has been launched.
func (isl *island) rest() {
	var uploaded int64
	for _, f := range isl.feeds {
		if f.upload != nil {
			uploaded += f.upload.Arrived()
		}
	}
	if isl.holding && isl.now.Sub(isl.lastUpload) >= alarmDelay {
		isl.restless = restlessBatches
	}
	isl.restEnd, isl.restless, isl.holding = time.Now(), max(isl.restless-1, 0), false
	if took := isl.restEnd.Sub(isl.now); isl.restless == 0 && took >= slowLaunch && uploaded-isl.admitted >= fastBatch {
		isl.restEnd = isl.restEnd.Add(min(restFactor*took, longestRest))
	}
	isl.admitted, isl.pressed = uploaded, false
}

func (isl *island) setAlarm() {
	if left := time.Until(isl.restEnd) + alarmDelay; isl.alarm == nil {
		isl.alarm = time.AfterFunc(left, isl.drive)
	} else {
		isl.alarm.Reset(left)
	}
	isl.holding = true
}

// finishAll ends the blocks of an island that has failed. Each waits for its copies as it stops.
func (isl *island) finishAll() {
	for _, n := range isl.nodes {
		if !n.finished {
			n.finish()
		}
	}
}
