package island

import (
	"os"
	"slices"
	"time"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

const (
	// horizon is how far an island may run ahead of a slow sink.
	horizon = 20 * time.Millisecond
	// stockBufferBytes is the size of GNU Radio's default buffer.
	stockBufferBytes = 64 << 10
	// mostRoundedBytes bounds what rounding may make of a window, which for a long vector of odd size would be gigabytes.
	mostRoundedBytes = 64 << 20
	// The windows of an island share batchBytes, or 1/memoryShare of its device's memory, since their rings take several
	// times as much. On a GPU none is held below leastBatchBytes.
	batchBytes, memoryShare, leastBatchBytes = 1 << 30, 64, 2 << 20
	// A CPU does better with batches that stay in its caches, so its islands get coreBatchBytes for each of up to
	// batchCores cores, and a window gets 1/cpuWindows of that at least.
	coreBatchBytes, batchCores, cpuWindows = 4 << 20, 8, 16
	// An island's caution is mostCaution at first and after a stall, and halves with each calming of calm.
	mostCaution, calming = 16, 2 * time.Millisecond
)

// window bounds the items that may wait on an output. Buffers are large so that a fast stream gets large launches.
// Filling them behind a slow sink would delay every control by seconds, so the bound follows the readers' rate.
type window struct {
	// floor is the least size. With less slack than stock has, a flowgraph whose branches meet again can deadlock.
	floor int64
	// share is the island's depth. Behind a slow sink, all its outputs fill up, and so divide the horizon among them.
	// While the sinks keep up, only leastShare batches do.
	share, leastShare int64
	reader            readerKind
	size              int64
	taken             int64 // by the slowest reader, in all

	// most bounds the memory that the items take.
	most int64
	// A linked window stays within stock's buffer until its readers have taken more than stock's could hold downstream.
	stock, downstream int64

	// The rate is measured over intervals. The last ended at since, when takenSince items had been taken.
	since      time.Time
	takenSince int64
	// These are the items in a horizon at the last interval's rate, and at the lower of the last two.
	latest, sustained int64
}

// readerKind says who reads an output, and so how soon its window may grow.
type readerKind int

const (
	// linkedTwins are in the same island, which knows when they are stalled.
	linkedTwins readerKind = iota
	// otherTwins are in other islands, for which a writer as fast as a file is nearly always waiting. Their caution counts.
	otherTwins
	// Behind stockBlocks, dozens of buffers may fill before anything shows how slow the sink is.
	stockBlocks
)

// observe notes how many items the slowest reader has taken by now.
//
// A burst that only fills the buffers downstream must not count as a rate, or each edge would come to hold as much as
// all those after it. So the size follows the lower rate of the last two intervals, and is a small share of all items so far.
// While the sinks keep up, nothing piles up, and with less caution each batch gets more of the horizon.
func (w *window) observe(now time.Time, taken, caution int64) {
	// The first interval begins with the stream, and not while its island is being planned.
	if w.taken = taken; taken == 0 {
		w.since = now
	}
	if elapsed := now.Sub(w.since); elapsed >= horizon/2 && taken > w.takenSince {
		latest := int64(float64(taken-w.takenSince) * float64(horizon) / float64(elapsed))
		w.since, w.takenSince, w.latest, w.sustained = now, taken, latest, min(latest, w.latest)
	}
	share := max(w.share*caution/mostCaution, w.leastShare)
	rate := w.sustained
	if caution == 1 {
		rate = w.latest
	}
	var slowStart int64
	switch w.reader {
	case linkedTwins:
		slowStart = min(taken/(2*caution), max(w.stock, taken-w.downstream))
	case otherTwins:
		slowStart = taken / min(caution, 4)
	case stockBlocks:
		slowStart = w.floor + (taken-2*mostCaution*w.floor)/4
	}
	w.size = max(w.floor, min(rate/share, slowStart, w.most))
}

// limit returns the count up to which the window lets its output produce.
func (w *window) limit(multiple int64) int64 { return w.taken + max(w.size, w.floor+multiple-1) }

// passTime begins a round. An island that is stalled for a fifth of the time loses its calm as fast as it gains it.
func (isl *island) passTime(now time.Time) {
	if elapsed := now.Sub(isl.now); isl.wasStalled {
		isl.calm = max(isl.calm-4*elapsed, 0)
	} else if !isl.now.IsZero() {
		isl.calm = min(isl.calm+elapsed, 5*calming)
	}
	isl.now = now
	isl.halvings.Store(int64(isl.calm / calming))
}

// caution returns how far the island's windows should stay from their largest, as it has lately been stalled.
// Other islands may ask too.
func (isl *island) caution() int64 { return max(int64(mostCaution)>>isl.halvings.Load(), 1) }

// caution returns that of the output's window.
func (o *output) caution() (most int64) {
	if o.window.reader != otherTwins {
		return o.node.island.caution()
	}
	for _, in := range o.twins {
		most = max(most, in.node.island.caution())
	}
	return most
}

// newWindow returns one that starts at its floor.
func newWindow(floor, most, share int64) window {
	return window{
		floor: floor, most: most, share: share, leastShare: min(share, 2), size: floor,
		since: time.Now(), latest: family.Never, sustained: family.Never,
	}
}

// sizeWindows gives each output the slack that stock would have there, and its share of the horizon.
func (isl *island) sizeWindows() {
	// widths counts the outputs at each depth.
	depths, deepest, widths := map[*node]int64{}, int64(0), map[int64]int64{}
	// A node is alone if no stream forks between the sources and its reader. No branch can then wait for its output,
	// so it needs less slack, and its controls are quicker.
	alone := map[*node]bool{}
	for _, n := range isl.nodes {
		depths[n], alone[n] = 1, len(n.outputs) == 1 && n.outputs[0].buffer.Readers == 1
		for _, in := range n.inputs {
			if alone[n] = alone[n] && in.link != nil && alone[in.link.node]; in.link != nil {
				depths[n] = max(depths[n], depths[in.link.node]+1)
			}
		}
		deepest, widths[depths[n]] = max(deepest, depths[n]), widths[depths[n]]+int64(len(n.outputs))
	}
	budget, least := min(batchBytes, isl.info.Memory/memoryShare), int64(leastBatchBytes)
	// On a GPU a loop's warm-up takes milliseconds in a batch of any size, so its island's batches are twice as long.
	loops := !isl.info.Synchronous && slices.ContainsFunc(isl.nodes, (*node).loops)
	if isl.info.Synchronous {
		budget = coreBatchBytes * int64(min(isl.info.Cores, batchCores))
		least = budget / cpuWindows
	}
	for _, n := range isl.nodes {
		most := max(budget/min(deepest*max(widths[depths[n]], 1), 64), least)
		if n.hasIntake() {
			n.sizeIntake(most)
		}
		for _, out := range n.outputs {
			floor, lean := stockBufferBytes/out.port.Bytes(), alone[n] && out.ghost()
			if lean {
				floor /= 8
			}
			floor = max(floor, out.buffer.Floor, 2*n.first.Rate.Multiple, n.first.Packet)
			for _, in := range out.twins {
				reader := in.node.block.Recipe()
				floor = max(floor, 2*(reader.Rate.Buffered().Granule()+reader.History))
			}
			if !lean {
				floor = inWholePages(floor, out.port.Bytes())
			}
			out.window = newWindow(floor, most/out.port.Bytes(), deepest)
			if loops {
				out.window.leastShare = 1
			}
			if len(out.twins) < out.buffer.Readers {
				out.window.reader = stockBlocks
			} else if !out.ghost() {
				out.window.reader = otherTwins
			}
			if n.ops != nil {
				out.op().Slack = floor * out.port.Width
			}
		}
	}
	for i := len(isl.nodes) - 1; i >= 0; i-- {
		for _, out := range isl.nodes[i].outputs {
			out.countDownstream()
		}
	}
}

// countDownstream notes how many of the output's items stock's buffers would hold beyond its readers. That is known only
// where blocks that keep the rate lead to a stock block. It must have run for those blocks.
func (o *output) countDownstream() {
	w := &o.window
	if w.stock = stockBufferBytes / o.port.Bytes(); w.reader == stockBlocks {
		w.downstream = w.stock
	}
	for _, in := range o.links {
		reader := in.node.first
		for _, next := range in.node.outputs {
			if next.window.downstream > 0 && reader.Rate.In == reader.Rate.Out && reader.DataDependent.Slots == 0 {
				w.downstream = max(w.downstream, next.window.stock+next.window.downstream)
			}
		}
	}
}

// inWholePages rounds a buffer's items up as GNU Radio does. A buffer of vectors may so grow many times over.
func inWholePages(items, itemBytes int64) int64 {
	granule := max(int64(os.Getpagesize())/(itemBytes&-itemBytes), 1)
	return max(items, min(kernel.CeilDiv(items, granule)*granule, mostRoundedBytes/itemBytes))
}
