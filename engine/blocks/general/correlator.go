package general

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

var _ = family.Register(family.Family{
	Stock: "gocuda.correlator",
	Doc: `Sums the products of all pairs of its inputs, bin by bin, as the X part of an FX correlator does.

	y[a, b, k] = Σ xa[n, k] · conj(xb[n, k]), over each length items n

An output item has the inputs · (inputs + 1) / 2 baselines with a ≤ b, in the order (0, 0), (0, 1), …, (1, 1), (1, 2), …
which numpy.triu_indices gives. Each has vlen elements. Items that do not fill a last sum are dropped.

The sums are taken as the input comes, so neither memory nor rounding grows with length. A NaN or an infinity spoils only
the baselines of its input, in its own bin and sum.`,
	Variants: family.Only(kernel.CF32, kernel.CF32),
	Params: []family.Param{
		{Name: "inputs", Type: kernel.I64, Range: &family.Range{Min: 1, Max: 256}, Doc: "How many streams to correlate."},
		{Name: "vlen", Type: kernel.I64, Range: family.Vlen.Range, Doc: "Elements in each input item, such as the bins of a spectrum."},
		{Name: "length", Type: kernel.I64, Range: &family.Range{Min: 1, Max: 1<<31 - 1}, Doc: "Items in each sum."},
	},
	Companions: []family.Companion{{
		ID: "correlator", Label: "Correlator", Category: family.MathOperators,
		Fields: []family.Field{
			{For: "inputs", ID: "num_streams", Default: "2"}, {For: "vlen", Default: "1024"}, {For: "length", Default: "1000"},
		},
		Inputs:  []family.Socket{{Count: "${num_streams}"}},
		Outputs: []family.Socket{{Vlen: "${num_streams * (num_streams + 1) // 2 * vlen}"}},
	}},
	Build: buildCorrelator,
})

func buildCorrelator(b *family.Builder) {
	c := shape.Correlation{Antennas: b.Int("inputs"), Bins: b.Int("vlen"), Length: b.Int("length")}
	baselines := shape.Baselines{Correlation: c}
	if most := family.MaxItemBytes / (baselines.Size() / c.Bins * b.Out.Size); c.Bins > most {
		b.Refuse("vlen must be at most %d for %d inputs, got %d", most, c.Antennas, c.Bins)
		return
	}
	b.Decimate(c.Length)
	sums, ready := b.Apply(shape.Products{Correlation: c}, kernel.F32, b.Inputs(b.In, c.Bins, int(c.Antennas), int(c.Antennas))...), c.Ready()
	// Each of a level's matrices sums so many of the products'.
	level := func(folded int64) func(int64) int64 {
		return func(items int64) int64 { return ready(items) / folded * c.MatrixSize() }
	}
	folded := int64(1)
	b.Gradually(sums, level(folded))
	for _, rows := range c.Folds() {
		sums, folded = b.Apply(shape.Reduce{Func: shape.Sum(), Rows: rows, Width: c.MatrixSize()}, kernel.F32, sums), folded*rows
		b.Gradually(sums, level(folded))
	}
	b.Output(b.Apply(baselines, b.Out, sums), baselines.Size())
}
