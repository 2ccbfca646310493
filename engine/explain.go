package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"gocuda/engine/kernel"
	"gocuda/engine/plan"
)

// maxDescriptions bounds what Explain remembers in a program that builds flowgraphs for ever.
const maxDescriptions = 256

type description struct {
	text   string
	blocks []int64
}

var described struct {
	sync.Mutex
	islands []description
	count   int
}

// Explain describes the islands started so far, or only those of some blocks. A block's last run stands for it.
func Explain(blocks ...*Block) string {
	described.Lock()
	defer described.Unlock()
	var text strings.Builder
	for _, d := range described.islands {
		if len(blocks) == 0 || slices.ContainsFunc(blocks, func(b *Block) bool { return slices.Contains(d.blocks, b.id) }) {
			text.WriteString(d.text)
		}
	}
	return text.String()
}

func (isl *island) describe(g *graph, stages []*plan.Stage) {
	var d description
	for _, n := range isl.nodes {
		d.blocks = append(d.blocks, n.block.id)
	}
	lines := slices.Concat(isl.uploadLines(g), isl.stageLines(stages), isl.downloadLines())

	described.Lock()
	defer described.Unlock()
	described.count++
	d.text = fmt.Sprintf("island %d on %s (%s)\n  %s\n", described.count, isl.info.Name, isl.info.Model, strings.Join(lines, "\n  "))
	described.islands = slices.DeleteFunc(described.islands, func(old description) bool {
		return slices.ContainsFunc(old.blocks, func(id int64) bool { return slices.Contains(d.blocks, id) })
	})
	described.islands = append(described.islands[max(len(described.islands)-maxDescriptions+1, 0):], d)
	if isl.debug.plan {
		log(Info, strings.TrimSpace(d.text))
	}
}

func portName(n *node, port, ports int) string {
	if ports > 1 {
		return fmt.Sprintf("%s:%d", n.hookup.Alias, port)
	}
	return n.hookup.Alias
}

func (isl *island) uploadLines(g *graph) (lines []string) {
	readers := map[*plan.Op][]string{}
	for _, n := range isl.nodes {
		for port, in := range n.inputs {
			if op := g.uploads[in.buffer.key()]; in.uploaded {
				readers[op] = append(readers[op], portName(n, port, len(n.inputs)))
			}
		}
	}
	for _, op := range g.ops {
		if names := readers[op]; names != nil {
			lines = append(lines, "up       into "+strings.Join(names, ", "))
		}
	}
	return lines
}

func (isl *island) stageLines(stages []*plan.Stage) (lines []string) {
	notes := map[*plan.Stage]string{}
	for _, group := range isl.machine.Siblings() {
		for _, stage := range group[1:] {
			notes[stage] = fmt.Sprintf("  (launched with %d)", slices.Index(stages, group[0])+1)
		}
	}
	for i, stage := range stages {
		var owners []string
		for _, op := range stage.Ops {
			if !slices.Contains(owners, op.Owner) {
				owners = append(owners, op.Owner)
			}
		}
		if why := isl.machine.Unfit(stage); why != "" {
			notes[stage] += fmt.Sprintf("  (on the CPU, because %s)", why)
		} else if stage.Anchor != nil {
			notes[stage] += isl.manner(stage.Anchor.Form)
		}
		lines = append(lines, fmt.Sprintf("stage %-2d %s%s", i+1, strings.Join(owners, " + "), notes[stage]))
	}
	return lines
}

// manner says how a form runs, unless that is as a plain kernel.
func (isl *island) manner(form *kernel.Form) string {
	switch {
	case form.Call != nil:
		return "  (" + cmp.Or(form.Label, "library call") + ")"
	case form.Loop.Feedback == nil:
		return ""
	case !isl.info.Wide:
		return "  (feedback: serial)"
	case form.Loop.Feedback.Serial:
		return "  (feedback: across signals, or else serial on the CPU)"
	}
	return "  (feedback: across time or signals, and serial on the CPU where neither pays)"
}

func (isl *island) downloadLines() (lines []string) {
	for _, n := range isl.nodes {
		for port, out := range n.outputs {
			if !out.ghost() {
				lines = append(lines, "down     from "+portName(n, port, len(n.outputs)))
			}
		}
	}
	return lines
}

func olderFirst(a, b *node) int { return cmp.Compare(a.block.id, b.block.id) }
