package shape

import (
	"cmp"

	"gonum.org/v1/gonum/dsp/fourier"

	"gocuda/engine/device"
	"gocuda/engine/kernel"
)

// overlap returns how many taps one transform applies, and how many transforms apply them all.
func (f FIR) overlap() (span, parts int64) {
	taps := f.Depth() * f.phases()
	for _, span = range []int64{512, 1024, 2048, 3072} {
		if taps <= span {
			return span, 1
		}
	}
	return points / 2, kernel.CeilDiv(taps, points/2)
}

// BreakEven returns the device.Info.TransformCost at which overlap-save costs as much as the direct filter.
func (f FIR) BreakEven(sample kernel.Type) float64 {
	span, parts := f.overlap()
	direct := f.Depth() * sample.Size / 4 * f.Tap.Size / 4
	transformed := float64((parts+1)*points*max(sample.Size, f.Tap.Size)/8) / float64(max((points-span)/f.Decimation, 1))
	return float64(direct) / transformed
}

// transformCost has a default that favours the direct filter, whose speed does not depend on the samples.
func transformCost(d device.Info) float64 { return float64(cmp.Or(d.TransformCost, 150)) }

func (f FIR) prefersOverlapSave(d device.Info, sample kernel.Type) bool {
	return transformCost(d) < f.BreakEven(sample) && d.SharedBytes >= pointsBytes+guardBytes && f.guardable()
}

// overlapSave lays the filter out as transforms, each of which gives a block of outputs.
func (f FIR) overlapSave(form *kernel.Form, d device.Info, sum kernel.Type) {
	span, parts := f.overlap()
	transform, part := fourier.NewCmplxFFT(points), make([]complex128, points)
	spectra := make([]complex128, parts*points)
	taps := make([]complex128, parts*span)
	copy(taps, f.Taps)
	for i := range parts {
		clear(part)
		copy(part[:span], taps[i*span:])
		// The kernel holds frequency a + 16b + 256c as point c of piece 16a + b.
		for k, gain := range transform.Coefficients(part, part) {
			spectra[int(i)*points+k/256*256+k%16*16+k/16%16] = gain / points
		}
	}
	// One lane transforms a vector of blocks at once, and a real filter takes two blocks as one complex one.
	vector, block := int64(8), max((points-span)/f.Decimation, 1)
	form.Tiling = &kernel.Tiling{Lanes: 1}
	if d.Wide {
		vector, form.Tiling.Lanes = 1, lanes(d, points/16)
	}
	form.Tiling.Tile = block * vector * 8 / sum.Size
	form.Defines["SPAN"], form.Defines["BLOCK"], form.Defines["VECTOR"] = span, block, vector
	// With PARTS a constant 1, the kernel holds no sums while it transforms, and so needs fewer registers.
	if form.Defines["PARTS"] = "p.parts"; parts == 1 {
		form.Defines["PARTS"] = 1
	}
	f.guard(form, taps, span, vector)
	form.Files = append(form.Files, kernels.File("fft_passes"), kernels.File("fir_guard"), kernels.File("fir_overlap"))
	form.Fields = append(form.Fields,
		fieldsOf(kernel.Integer("parts", parts), kernel.Table("spectra", kernel.CF32, spectra), twiddles(points))...)
}
