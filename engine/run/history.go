package run

import (
	"slices"

	"gocuda/engine/device"
	"gocuda/engine/kernel"
	"gocuda/engine/plan"
)

// A run counts its elements from 0. Where it continues an earlier one, as after unlock(), an op that looks back finds
// the end of that run before index 0, in the place of zeros.

// SetHistory puts elements before the start of one of the op's inputs.
func (s *Stream) SetHistory(port int, elements []byte) {
	if port >= len(s.inputs) || !s.op.LooksBack(port) {
		return
	}
	size := s.op.In[port].Type.Size
	elements = elements[int64(len(elements))%size:]
	if addr, room := s.executor.heap.alloc(int64(len(elements))); room > 0 {
		s.executor.queue.Upload(addr, elements)
		s.histories[port] = plan.History{Addr: addr, Len: int64(len(elements)) / size}
	}
}

// History returns the elements of an input before an index, as far back as the op may still read them. The op must
// be Settled.
func (s *Stream) History(port int, end int64) []byte {
	ex, own := s.executor, s.stage
	if own == nil || !s.op.LooksBack(port) {
		return nil
	}
	at := slices.Index(own.ops(), s)
	next := max(s.committed, own.future()[len(own.Reads)+at].Lo)
	span := kernel.Span{Lo: max(s.footprint(port, kernel.Span{Lo: next, Hi: next + 1}, true).Lo, -s.histories[port].Len), Hi: end}
	if s.holds[port] == 0 {
		// The op has let go of nothing in this run, and may still want some of the last.
		span.Lo = max(min(span.Lo, end-s.op.Form.LooksBack), -s.histories[port].Len)
	}
	elements := make([]byte, span.Len()*s.op.In[port].Type.Size)
	if len(elements) == 0 {
		return nil
	}

	// The input may be fused, and so exist nowhere in memory. The stage's own kernel can compute it.
	saving := own.newJob(span)
	saving.Saves, saving.Out = slices.Index(own.LookingBack, plan.Input{Op: s.op, Port: port})+1, ex.heap.fit(&ex.own.results, int64(len(elements)))
	if own.bind(&saving); ex.Err() != nil {
		return nil
	}
	if own.unfit == "" {
		launchOneGroup(ex.queue, own.kernel.Code, own.form.Tiling.Lanes, saving)
	} else {
		ex.own.runOnCPU([]job{{Job: saving, stage: own, epochs: own.freeze()}}, 0, func(q device.Queue, jobs []plan.Job) {
			launchOneGroup(q, own.cpuKernel.Code, 1, jobs[0])
		})
	}
	if ex.queue.Download(elements, saving.Out); ex.Err() != nil {
		return nil
	}
	return elements
}

// Committed returns how many bytes of one of the op's inputs have their parameters fixed.
func (s *Stream) Committed(port int) int64 {
	return s.inputs[port].committed * s.inputs[port].op.Out.Size
}
