package island

import (
	"slices"

	"github.com/pkg/errors"

	"gocuda/engine/device"
	"gocuda/engine/family"
	"gocuda/engine/plan"
	"gocuda/engine/run"
)

// KernelTimes is what an island takes for one batch that is on the device already.
type KernelTimes struct {
	// Seconds has the device's time for each round, and CopySeconds its time for a plain copy of the batch.
	Seconds     []float64 `json:"seconds"`
	CopySeconds []float64 `json:"copy_seconds"`
	// Launches and BytesOut, which counts the streams that the host would read, are those of the last round.
	Launches int64 `json:"launches"`
	BytesOut int64 `json:"bytes_out"`
}

// TimeKernels times the kernels of a running block's island, on an executor of their own. Each round shares the batch out
// equally among the island's uploads.
func (b *Block) TimeKernels(batch []byte, rounds int, fuse bool) (r KernelTimes, err error) {
	_, isl := b.linked()
	hidesCounts := func(n *node) bool {
		return n.first.DataDependent.Slots > 0 && slices.ContainsFunc(n.outputs, func(out *output) bool { return out.links != nil })
	}
	if isl == nil || !isl.use(func() {}) || len(isl.graph.uploads) == 0 || slices.ContainsFunc(isl.nodes, hidesCounts) {
		return r, errors.WithStack(family.BadArgument("timing kernels needs a running island with an upload, and no twin behind a gated one"))
	}
	e, err := isl.newExecutor(plan.Cut(isl.graph.ops, fuse), nil)
	if err != nil {
		return r, err
	}
	// The batch is the caller's, and may be Go's, so it is not pinned.
	var uploads []*run.Upload
	defer e.Close()
	for _, op := range isl.graph.uploads {
		upload, err := e.Upload(op, &run.HostBuffer{})
		if err != nil {
			return r, err
		}
		uploads = append(uploads, upload)
	}
	share := len(batch) / len(uploads)
	for range rounds {
		for i, upload := range uploads {
			upload.Send(upload.Arrived(), batch[i*share:][:share], func() {})
		}
		if e.Err() != nil {
			break
		}
		isl.commitAll(e, uploads[0].Arrived())
		r.Launches, r.BytesOut = -e.Launches.Load(), 0
		r.Seconds = append(r.Seconds, e.Time(func() { e.Advance() }))
		r.Launches += e.Launches.Load()
		for _, op := range isl.graph.ops {
			if op.Exported {
				r.BytesOut += e.Stream(op).Discard()
			}
		}
	}
	if err := e.Err(); err != nil {
		return r, err
	}
	r.CopySeconds, err = timeCopies(isl.device, int64(len(batch)), rounds)
	return r, err
}

// commitAll has an executor compute all that so many bytes of each upload allow.
func (isl *island) commitAll(e *run.Executor, bytes int64) {
	ticks := map[*node]int64{}
	for _, n := range isl.nodes {
		// No block makes more than 4096 items of a byte, and a source gives only what its readers need.
		l := family.Limits{Ticks: bytes << 12, Multiple: n.first.Rate.Multiple}
		for port, in := range n.inputs {
			if l.Inputs = append(l.Inputs, bytes/in.bytes); in.link != nil {
				writer := in.link.node
				l.Inputs[port] = writer.first.Rate.Produced(slices.Index(writer.outputs, in.link), ticks[writer])
			}
		}
		ticks[n] = n.first.Rate.MaxTicks(0, l)
	}
	for _, n := range isl.nodes {
		for port, out := range n.outputs {
			items := n.first.Rate.Produced(port, ticks[n]) * max(n.first.DataDependent.Slots, 1)
			if len(n.inputs) == 0 {
				items = 0
				for _, in := range out.links {
					items = max(items, in.node.first.Rate.Required(in.port, ticks[in.node]))
				}
			}
			e.Stream(out.op()).Commit(items * out.port.Width)
		}
	}
}

func timeCopies(d device.Device, bytes int64, rounds int) (seconds []float64, err error) {
	addr, err := d.Alloc(2 * bytes)
	if err != nil {
		return nil, err
	}
	defer d.Free(addr)
	queue, err := d.NewQueue()
	if err != nil {
		return nil, err
	}
	defer queue.Close()
	queue.Fill(addr, 1, 2*bytes)
	for range rounds {
		seconds = append(seconds, queue.Time(func() { queue.Copy(addr.Plus(bytes), addr, bytes) }))
	}
	return seconds, queue.Err()
}
