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

// Batch is items that an array block's owner computes, on a thread of its own. The block's Work waits for that with no
// lock held, so the owner may call anything meanwhile. The inputs are ready for every stream of the device.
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
type external struct{ plain }

func (n external) work(c *Call) bool { return n.upload(c) && n.runExternal(c) && n.finish(c) }

// runExternal hands the owner the items that the call will publish, and reports whether the block goes on.
func (n external) runExternal(c *Call) bool {
	end, _ := n.preview(c)
	if end == n.produced {
		return true
	}
	isl, batch := n.island, &Batch{results: make(chan BatchResult, 1)}
	if isl.afterAdvancing(func() {
		batch.Batch, batch.Refs = n.streams[0].ExternalBatch(end)
		isl.executor.Mark(n.arrival)
	}) {
		isl.fail(n.arrival.Wait())
	}
	defer batch.Refs.Release()
	if isl.ended.Load() {
		return false
	}
	batch.Refs.Retain() // for the owner
	select {
	case n.block.batches <- batch:
	case <-closing:
		return false
	}
	select {
	case result := <-batch.results:
		var err error
		if shared, ok := isl.device.(device.Shared); ok {
			err = shared.AwaitOthers(result.AnyStream)
		}
		isl.fail(errors.WithMessagef(cmp.Or(result.Fault, err), "in the work of %s", n.connections.Alias))
		return !result.Ended && !isl.ended.Load()
	case <-closing:
		return false
	}
}
