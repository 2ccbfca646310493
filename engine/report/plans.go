package report

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

// maxPlans bounds what is remembered of a program that builds flowgraphs for ever.
const maxPlans = 256

// Plan is an island as it started, with meters that go on counting. Blocks go by their aliases.
type Plan struct {
	Number    int        `json:"number"`
	Device    string     `json:"device"`
	Model     string     `json:"model"`
	Blocks    []string   `json:"blocks"`
	Uploads   []Transfer `json:"uploads"`
	Stages    []Stage    `json:"stages"`
	Downloads []Transfer `json:"downloads"`
	Rewrites  []Rewrite  `json:"rewrites,omitempty"`
	// Placed says why the island is not on its blocks' device, if it is not.
	Placed string `json:"placed,omitempty"`
	// IDs are those of the blocks.
	IDs []int64 `json:"-"`
}

// Rewrite is a quicker way that the planner has found for some blocks.
type Rewrite struct {
	What   string   `json:"what"`
	Blocks []string `json:"blocks"`
}

// Transfer is an upload or a download.
type Transfer struct {
	Ports []Port `json:"ports"`
	// From is the position of what writes a download, among the plan's uploads and then its stages.
	From  int    `json:"from"`
	Meter *Meter `json:"meter"`
}

// Port is an input that is uploaded, or an output that is downloaded.
type Port struct {
	Block string `json:"block"`
	Port  int    `json:"port"`
	// Only means that the block has no other port on that side.
	Only bool `json:"-"`
}

// Stage is one kernel, and the blocks that are fused in it.
type Stage struct {
	Blocks []string `json:"blocks"`
	Notes  []string `json:"notes"`
	// Reads are positions, as From is.
	Reads []int  `json:"reads"`
	Meter *Meter `json:"meter"`
}

var recorded struct {
	sync.Mutex
	plans []*Plan
	count int
}

// Plans returns those of the islands started so far, or only of some blocks. A block's last run stands for it.
func Plans(ids ...int64) []*Plan {
	recorded.Lock()
	defer recorded.Unlock()
	return slices.DeleteFunc(append([]*Plan{}, recorded.plans...), func(p *Plan) bool {
		return len(ids) > 0 && !p.hasAny(ids)
	})
}

// Explain returns Plans as text.
func Explain(ids ...int64) string {
	var text strings.Builder
	for _, p := range Plans(ids...) {
		text.WriteString(p.String())
	}
	return text.String()
}

func (p *Plan) String() string {
	lines := []string{fmt.Sprintf("island %d on %s (%s)", p.Number, p.Device, p.Model)}
	if p.Placed != "" {
		lines = append(lines, "placed   "+p.Placed)
	}
	for _, rewrite := range p.Rewrites {
		lines = append(lines, fmt.Sprintf("rewrite  %s: %s", rewrite.What, strings.Join(rewrite.Blocks, ", ")))
	}
	for _, up := range p.Uploads {
		lines = append(lines, "up       into "+up.names())
	}
	for i, stage := range p.Stages {
		line := fmt.Sprintf("stage %-2d %s", i+1, strings.Join(stage.Blocks, " + "))
		for _, note := range stage.Notes {
			line += "  (" + note + ")"
		}
		lines = append(lines, line)
	}
	for _, down := range p.Downloads {
		lines = append(lines, "down     from "+down.names())
	}
	return strings.Join(lines, "\n  ") + "\n"
}

func (c Transfer) names() string {
	var names []string
	for _, port := range c.Ports {
		if port.Only {
			names = append(names, port.Block)
		} else {
			names = append(names, fmt.Sprintf("%s:%d", port.Block, port.Port))
		}
	}
	return strings.Join(names, ", ")
}

func (p *Plan) hasAny(ids []int64) bool {
	return slices.ContainsFunc(ids, func(id int64) bool { return slices.Contains(p.IDs, id) })
}

// Record numbers a plan, and keeps it in place of the earlier plans of its blocks.
func Record(p *Plan) {
	recorded.Lock()
	defer recorded.Unlock()
	recorded.count++
	p.Number = recorded.count
	recorded.plans = slices.DeleteFunc(recorded.plans, func(old *Plan) bool { return old.hasAny(p.IDs) })
	recorded.plans = append(recorded.plans[max(len(recorded.plans)-maxPlans+1, 0):], p)
}
