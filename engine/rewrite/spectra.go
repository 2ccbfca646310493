package rewrite

import (
	"gocuda/engine/kernel"
	"gocuda/engine/plan"
	"gocuda/engine/shape"
)

// mostAveraged bounds the samples of one average. They wait until it is complete, and take twice the memory of their powers.
const mostAveraged = 1 << 24

// averageSpectra makes a shape.Spectrum of a tiled FFT, its power or magnitude, and a sum of whole vectors.
func averageSpectra(g *graph) {
	for _, op := range g.ops {
		sum, ok := shapeOf[shape.Reduce](op)
		if !ok || sum.File != shape.Sum().File || !g.private(op.In[0]) || sum.Rows*sum.Width > mostAveraged {
			continue
		}
		detected := op.In[0].From
		detector, ok := shapeOf[shape.Map](detected)
		if !ok || detector.File != shape.Power().File && detector.File != shape.Magnitude().File || !g.private(detected.In[0]) {
			continue
		}
		bins := detected.In[0].From
		if fft, ok := shapeOf[shape.FFT](bins); ok && bins.Form.Tiling != nil && fft.Size == sum.Width && op.Out == kernel.F32 {
			g.replace(op, shape.Spectrum{FFT: fft, Detector: detector, Rows: sum.Rows}, bins.In, bins, detected)
			g.found = append(g.found, Found{What: "a spectrum that is averaged as it is transformed", Ops: []*plan.Op{bins, detected, op}})
		}
	}
}
