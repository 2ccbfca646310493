package engine

import (
	"slices"
	"sort"

	"github.com/pkg/errors"

	"gocuda/engine/block"
	"gocuda/engine/device"
	"gocuda/engine/plan"
	"gocuda/engine/run"
)

// Rehearsal is what an island takes for one batch that is on the device already.
type Rehearsal struct {
	// Seconds has the device's time for each round, and CopySeconds its time for a plain copy of the batch.
	Seconds     []float64 `json:"seconds"`
	CopySeconds []float64 `json:"copy_seconds"`
	// Launches and BytesOut, which counts the streams that the host would read, are those of the last round.
	Launches int64 `json:"launches"`
	BytesOut int64 `json:"bytes_out"`
}

// Rehearse times the kernels of a running block's island, on a machine of their own. Each round gives the island's one
// upload the batch again.
func (b *Block) Rehearse(batch []byte, rounds int, fuse bool) (r Rehearsal, err error) {
	defer func() { err = b.named(err) }()
	var isl *island
	if n := b.running(); n != nil {
		isl = board.islandOf(n)
	}
	if isl == nil || !isl.use(func() {}) || len(isl.graph.uploads) != 1 || slices.ContainsFunc(isl.nodes, (*node).gated) {
		return r, errors.WithStack(block.BadArgument("a rehearsal needs a running island with one upload, and counts that are known"))
	}
	m, err := isl.newMachine(plan.Cut(isl.graph.ops, fuse))
	if err != nil {
		return r, err
	}
	defer m.Close()
	var upload *run.Upload
	for _, op := range isl.graph.uploads {
		if upload, err = m.Upload(op, func(call func()) bool { call(); return m.Err() == nil }); err != nil {
			return r, err
		}
	}
	for range rounds {
		if err := upload.Send(upload.Arrived(), batch); err != nil {
			return r, err
		}
		isl.decideAll(m, upload.Arrived())
		r.Launches, r.BytesOut = -m.Launches, 0
		r.Seconds = append(r.Seconds, m.Time(m.Advance))
		r.Launches += m.Launches
		for _, op := range isl.graph.ops {
			if op.Exported {
				r.BytesOut += m.Stream(op).Discard()
			}
		}
	}
	if err := m.Err(); err != nil {
		return r, err
	}
	r.CopySeconds, err = timeCopies(isl.device, int64(len(batch)), rounds)
	return r, err
}

// decideAll has a machine compute all that so many uploaded bytes allow.
func (isl *island) decideAll(m *run.Machine, bytes int64) {
	// No block makes more items of a byte than this, and a source gives only what its readers need.
	most, ticks := bytes<<12, map[*node]int64{}
	for _, n := range isl.nodes {
		pace := n.first.Pace
		ticks[n] = pace.Multiple * int64(sort.Search(int(most/pace.Multiple), func(steps int) bool {
			return slices.ContainsFunc(n.inputs, func(in *input) bool {
				supplied := bytes / in.bytes
				if in.link != nil {
					writer := in.link.node
					supplied = writer.first.Pace.Items(slices.Index(writer.outputs, in.link), ticks[writer])
				}
				return pace.Needs(in.port, int64(steps+1)*pace.Multiple) > supplied
			})
		}))
	}
	for _, n := range isl.nodes {
		for port, out := range n.outputs {
			items := n.first.Pace.Items(port, ticks[n])
			if len(n.inputs) == 0 {
				items = 0
				for _, in := range out.links {
					items = max(items, in.node.first.Pace.Needs(in.port, ticks[in.node]))
				}
			}
			m.Stream(out.op()).Decide(items * out.port.Width)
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
