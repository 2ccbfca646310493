package island

import (
	"cmp"
	"sync"
	"time"

	"github.com/pkg/errors"

	"gocuda/engine/device"
	"gocuda/engine/kernel"
	"gocuda/engine/run"
)

// Batch is items that an array block's owner computes, on a thread of its own. No lock is held for
// that, so the owner may call anything meanwhile. The inputs are ready for every stream of the device.
type Batch struct {
	kernel.Batch
	// Refs keep the memory valid. The owner releases them, at any time after Finish.
	Refs    run.RingRefs
	results chan BatchResult
}

// BatchResult is what became of a batch.
type BatchResult struct {
	// Fault, if set, ends the flowgraph. Ended finishes the block without the batch.
	Fault error
	Ended bool
	// AnyStream means that work on the outputs may be queued on other streams than the device's default one.
	AnyStream bool
}

// Finish lets the block go on. It is called once.
func (b *Batch) Finish(result BatchResult) { b.results <- result }

// closing is closed by Shutdown.
var (
	closing      = make(chan struct{})
	closeBatches = sync.OnceFunc(func() { close(closing) })
)

// NextBatch waits some time for one, and otherwise returns nil. It also reports whether more may come.
func (b *Block) NextBatch(timeout time.Duration) (_ *Batch, open bool) {
	timer := time.NewTimer(timeout)
	defer timer.Stop()
	select {
	case batch := <-b.batches:
		return batch, true
	case <-timer.C:
		return nil, b.batches != nil
	case <-closing:
		return nil, false
	}
}

// external is the node of an array block, whose owner computes its items.
type external struct {
	plain
	// arrival is the point in the executor's queue at which a batch's inputs are ready.
	arrival device.Event
	// lent is closed once the owner has finished the last batch, whose ticks end at lentTo, with the result.
	lent   chan struct{}
	lentTo int64
	result BatchResult
}

// offer hands the owner the committed ticks, once their inputs are on the way.
func (n *external) offer() {
	if n.lentTo == n.produced || n.finished {
		return
	}
	batch, refs, due := n.streams[0].ExternalBatch()
	if !due {
		return
	}
	isl, lent := n.island, make(chan struct{})
	isl.executor.Mark(n.arrival)
	n.lent, n.lentTo = lent, n.produced
	go func() {
		n.result = n.lend(&Batch{Batch: batch, Refs: refs, results: make(chan BatchResult, 1)})
		isl.fail(errors.WithMessagef(n.result.Fault, "in the work of %s", n.connections.Alias))
		close(lent)
		isl.drive()
	}()
}

func (n *external) resolved() bool {
	if n.lentTo < n.produced {
		return false
	}
	select {
	case <-n.lent:
		return true
	default:
		return false
	}
}

func (n *external) lend(batch *Batch) (result BatchResult) {
	defer batch.Refs.Release()
	if result.Fault = n.arrival.Wait(); result.Fault != nil {
		return result
	}
	batch.Refs.Retain() // for the owner
	select {
	case n.block.batches <- batch:
	case <-closing:
		return BatchResult{Ended: true}
	}
	select {
	case result = <-batch.results:
		if shared, ok := n.island.device.(device.Shared); ok {
			result.Fault = cmp.Or(result.Fault, shared.AwaitOthers(result.AnyStream))
		}
		return result
	case <-closing:
		return BatchResult{Ended: true}
	}
}

func (n *external) awaitOwner() {
	if n.lent != nil {
		<-n.lent
	}
}

func (n *external) give(c *Call) bool {
	if n.result.Ended || n.result.Fault != nil {
		n.finishing = true
		return false
	}
	return n.plain.give(c)
}
