package shape

import (
	"slices"

	"gocuda/engine/device"
	"gocuda/engine/kernel"
)

// Pairs is a kernel.Joint of members that each sum x_a · conj(x_b) as a Correlation does: a MultiplyConjugate, and then a Reduce.
type Pairs struct {
	Correlation
	Device device.Info
	// Members has a and b for each.
	Members [][2]int64
}

// The kernels of Pairs.
const (
	pairsProducts = iota
	pairsFold
	pairsBaselines
)

func (p *Pairs) products() productsLayout {
	return p.layout(kernel.Site{Device: p.Device}, "correlation_pairs")
}

// tile returns the outputs of a group, in the kernels after the products.
func (p *Pairs) tile() int64 {
	if p.Device.Wide {
		return 256
	}
	return 2048
}

// Kernels implements kernel.Joint.
func (p *Pairs) Kernels() []kernel.Standalone {
	defines, count := kernel.Defines{"ANTENNAS": p.Antennas, "BINS": p.Bins, "TILE": p.tile()}, 1
	if p.Device.Wide {
		count = lanes(p.Device, p.tile())
	}
	return []kernel.Standalone{
		p.products().Standalone,
		{Files: []kernel.File{kernels.File("fold_matrices")}, Defines: defines, Lanes: count},
		{Files: []kernel.File{kernels.File("baseline"), kernels.File("baselines_apart")}, Defines: defines, Lanes: count},
	}
}

// saving returns what the joint saves of so many members' own kernels, for each bin of a sum. Its unit is the time in which
// those read one sample.
func (p *Pairs) saving(members int, matrices int64) float64 {
	const load, product, store, baseline = 2, 1.0 / 16, 2, 6
	antennas, length := float64(p.Antennas), float64(p.Length)
	joint := length*antennas*(load+antennas*product) + float64(matrices)*antennas*antennas*store
	return float64(members)*(2*length-baseline) - joint
}

// Pays reports whether the joint is quicker than its members' own kernels, on a long batch.
func (p *Pairs) Pays() bool { return p.saving(len(p.Members), p.Matrices()) > 0 }

// pairsTeam is Pairs while it runs.
type pairsTeam struct {
	*Pairs
	memory kernel.Memory
	layout productsLayout
	// Each sum is made of so many parts, and so many matrices.
	parts, matrices int64
	folds           []int64
	// levels take turns to hold the matrices of the tree's levels.
	levels [2]kernel.Buffer
}

// Open implements kernel.Joint.
func (p *Pairs) Open(memory kernel.Memory) kernel.Team {
	return &pairsTeam{Pairs: p, memory: memory, layout: p.products(), parts: p.parts(), matrices: p.Matrices(), folds: p.Folds()}
}

// pairsBatch is some sums that several members are all due to make.
type pairsBatch struct {
	sums   kernel.Span
	shares []kernel.Share
}

// Plan implements kernel.Team. Members need not be in step, so it cuts their jobs wherever one of them begins or ends.
func (t *pairsTeam) Plan(shares []kernel.Share, forced bool) kernel.Work {
	launch := 1e6
	if t.Device.Synchronous {
		launch = 1e4
	}
	var edges []int64
	left := make([][]kernel.Span, len(shares))
	for _, share := range shares {
		edges = append(edges, kernel.CeilDiv(share.Span.Lo, t.Bins), share.Span.Hi/t.Bins)
	}
	slices.Sort(edges)
	edges = slices.Compact(edges)

	var batches []pairsBatch
	for i := 1; i < len(edges); i++ {
		b := pairsBatch{sums: kernel.Span{Lo: edges[i-1], Hi: edges[i]}}
		outputs := b.sums.Times(t.Bins)
		for _, share := range shares {
			if hasAll(share, outputs) {
				b.shares = append(b.shares, share)
			}
		}
		if b.shares != nil && (forced || t.saving(len(b.shares), t.matrices)*float64(outputs.Len()) > launch) {
			batches = append(batches, b)
			t.reserve(b)
		}
	}
	if batches == nil {
		return kernel.Work{}
	}
	for i, share := range shares {
		rest := share.Span
		for _, b := range batches {
			if outputs := b.sums.Times(t.Bins); hasAll(share, outputs) {
				left[i], rest.Lo = append(left[i], kernel.Span{Lo: rest.Lo, Hi: outputs.Lo}), outputs.Hi
			}
		}
		left[i] = slices.DeleteFunc(append(left[i], rest), kernel.Span.Empty)
	}
	return kernel.Work{Run: func(l kernel.Launcher) [][]kernel.Span {
		for _, b := range batches {
			t.run(l, b)
		}
		return left
	}}
}

// hasAll reports whether a share has all of some outputs.
func hasAll(share kernel.Share, outputs kernel.Span) bool {
	return share.Span.Union(outputs) == share.Span
}

func (t *pairsTeam) reserve(b pairsBatch) {
	bytes := b.sums.Len() * t.matrices * t.MatrixSize() * kernel.F32.Size
	if t.memory.Fit(&t.levels[0], bytes); t.folds != nil {
		t.memory.Fit(&t.levels[1], bytes/t.folds[0])
	}
}

// inputs returns an address for each antenna. One that no share reads may have no samples there, so another stands in.
func (t *pairsTeam) inputs(shares []kernel.Share) []int64 {
	inputs := make([]int64, t.Antennas)
	for antenna := range inputs {
		inputs[antenna] = int64(shares[0].In[0])
	}
	for _, share := range shares {
		for port, antenna := range t.Members[share.Member] {
			inputs[antenna] = int64(share.In[port])
		}
	}
	return inputs
}

func (t *pairsTeam) run(l kernel.Launcher, b pairsBatch) {
	in, out, matrices := t.levels[0].Addr, t.levels[1].Addr, b.sums.Times(t.matrices)
	origin := in.Plus(-matrices.Lo * t.MatrixSize() * kernel.F32.Size)
	args := append([]int64{b.sums.Lo * t.parts, b.sums.Hi * t.parts, int64(origin)}, t.inputs(b.shares)...)
	l.Launch(pairsProducts, t.groups(t.layout, matrices.Len()), 1, args)

	floats := matrices.Len() * t.MatrixSize()
	for _, rows := range t.folds {
		floats /= rows
		l.Launch(pairsFold, int(kernel.CeilDiv(floats, t.tile())), 1, []int64{int64(in), int64(out), rows, floats})
		in, out = out, in
	}

	outputs := b.sums.Times(t.Bins)
	args = []int64{int64(in), outputs.Len()}
	for _, share := range b.shares {
		row, column := t.Members[share.Member][0], t.Members[share.Member][1]
		args = append(args, int64(share.Out.Plus(outputs.Lo*kernel.CF32.Size)), (row*t.Antennas+column)*t.Bins, (column*t.Antennas+row)*t.Bins)
	}
	l.Launch(pairsBaselines, int(kernel.CeilDiv(outputs.Len(), t.tile()))*len(b.shares), 1, args)
}
