package engine

import (
	"fmt"
	"regexp"
	"slices"

	"gocuda/engine/block"
	"gocuda/engine/device"
	"gocuda/engine/kernel"
)

// place moves an island to the CPU if the choice is ours, and a batch is done there before it would be back from the device.
func (isl *island) place() {
	host := hostDevice()
	if isl.device == host || slices.ContainsFunc(isl.nodes, func(n *node) bool { return !n.block.auto }) {
		return
	}
	crossing, stepped, ok := isl.load()
	if !ok {
		return
	}
	here, there := costsOf(host), costsOf(isl.device)
	stay, trip := here.Seconds(crossing, stepped), there.Seconds(crossing, stepped)
	if stay >= trip {
		return
	}
	by := "the profile"
	if there.Model == "" {
		by = "the defaults"
	}
	isl.placed = fmt.Sprintf("on the CPU, because it is cheap and between stock blocks: by %s, a batch takes %.0f µs here and %.0f µs on %s",
		by, 1e6*stay, 1e6*trip, isl.info.Name)
	isl.runOn(host)
}

// runOn gives the island its device, and what shapes need to know of that.
func (isl *island) runOn(d device.Device) {
	isl.device, isl.info = d, d.Info()
	isl.info.Wide, isl.info.TransformCost = isl.info.Wide || isl.debug.wide, costsOf(d).TransformCost
}

// load returns the bytes that cross and that pass steps when each stock block before the island hands it a full buffer.
// It is known only for cheap steps between stock blocks. A twin outside the island gives far larger batches.
func (isl *island) load() (crossing, stepped float64, ok bool) {
	uploads, downloads, ticks := map[*byte]bool{}, 0, map[*node]float64{}
	for _, n := range isl.nodes {
		recipe, widest := n.block.Recipe(), 0.0
		for _, in := range n.inputs {
			items := stockBufferBytes / float64(in.bytes)
			switch {
			case in.link != nil:
				items = ticks[in.link.node]
			case in.writer != nil:
				return 0, 0, false
			default:
				uploads[in.buffer.key()] = true
			}
			ticks[n] = max(ticks[n], items*float64(recipe.Pace.Out)/float64(recipe.Pace.In))
			widest = max(widest, items*float64(in.bytes))
		}
		for port, out := range n.outputs {
			itemBytes := float64(recipe.Outputs.Ports[port].Bytes())
			if len(n.inputs) == 0 {
				ticks[n] = stockBufferBytes / itemBytes
			}
			if widest = max(widest, ticks[n]*itemBytes); !out.ghost() {
				crossing, downloads = crossing+ticks[n]*itemBytes, downloads+1
			}
		}
		for _, step := range recipe.Steps {
			reads := isl.cheapReads(step)
			if reads == 0 {
				return 0, 0, false
			}
			stepped += widest * float64(reads)
		}
	}
	return crossing + float64(len(uploads))*stockBufferBytes, stepped, len(uploads) > 0 && downloads > 0
}

var loops = regexp.MustCompile(`\b(for|while) \(`)

// cheapReads returns how often a step reads each element, or 0 if it has a loop: as its shape, or in its function.
func (isl *island) cheapReads(step block.Step) int {
	form := isl.form(step)
	if form.Inline == nil || slices.ContainsFunc(form.Files, func(f kernel.File) bool { return loops.MatchString(f.Text) }) {
		return 0
	}
	return max(form.Inline.Reads, 1)
}
