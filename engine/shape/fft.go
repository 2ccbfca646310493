package shape

import (
	"math"
	"math/cmplx"
	"slices"
	"sync"

	"gocuda/engine/device"
	"gocuda/engine/kernel"
)

// points is how many fft_passes.cu transforms at once, and pointsBytes the shared memory that they take.
const (
	points      = 4096
	pointsBytes = (points + points/16) * 8
)

// planarPoints bounds the transforms of fft_planar.cu, whose planes lie on the stack.
const planarPoints = 16384

// FFT is the unnormalised discrete Fourier transform of each row of Size complex elements. Powers of two are tiled, so that
// the steps on either side fuse with it: from 32 to 4096 on a GPU, and from 16 to 16384 on the CPU. All else goes to the
// back end's library.
type FFT struct {
	Size    int64
	Forward bool
}

func (f FFT) Form(at kernel.Site) kernel.Form {
	form := kernel.Form{Footprint: Rowwise(f.Size, f.Size), Effort: max(math.Log2(float64(f.Size))/2, 1)}
	if !at.Device.Wide && f.Size >= 16 && planarPoints%f.Size == 0 {
		f.planar(&form)
		return form
	}
	if !at.Device.Wide || at.Device.SharedBytes < pointsBytes || f.Size < 32 || points%f.Size != 0 {
		form.Prepare = func(d device.Device) error { return d.PrepareFFT(device.FFT{Size: f.Size, Forward: f.Forward}) }
		form.Call = func(q device.Queue, b kernel.Batch) int {
			return q.Transform(b.Out[0], b.In[0], device.FFT{Size: f.Size, Count: b.Span.Len() / f.Size, Forward: f.Forward})
		}
		return form
	}
	last := f.Size / 16
	if last > 16 {
		last /= 16
	}
	form.Files = []kernel.File{kernels.File("fft_passes"), kernels.File("fft_rows"), kernels.File("fft")}
	form.Defines = kernel.Defines{"SIZE": f.Size, "LAST": last, "FORWARD": f.Forward, "VECTOR": 1}
	form.Fields = twiddles(f.Size).Fields
	form.Tiling = &kernel.Tiling{Lanes: lanes(at.Device, points/16), Tile: points, Copies: 20, Groups: func(tiles int) int { return tiles + 1 }}
	return form
}

// planar lays the transform out for one lane with vector instructions.
func (f FFT) planar(form *kernel.Form) {
	// A row must hold a square of vectors.
	columns := int64(widestVector)
	for columns*columns > f.Size {
		columns /= 2
	}
	form.Files = []kernel.File{kernels.File("vector"), kernels.File("runs"), kernels.File("fft_planar_rows"), kernels.File("fft_planar")}
	form.Defines = kernel.Defines{"SIZE": f.Size, "FORWARD": f.Forward, "VECTOR_LIMIT": columns}
	form.Fields = planarTwiddles(f.Size, columns)
	form.Tiling = &kernel.Tiling{Lanes: 1, Tile: max(f.Size, 8192), Runs: true, Groups: func(tiles int) int { return tiles + 1 }}
}

var twiddleTables, planarTables sync.Map

// planarTwiddles are the roots and twiddles of fft_planar.cu. They serve vectors of any width from 4 to columns.
func planarTwiddles(size, columns int64) []kernel.Field {
	if known, ok := planarTables.Load(size); ok {
		return known.([]kernel.Field)
	}
	roots, planes := make([]complex128, size), make([]complex128, size/4*2*columns)
	for k := range roots {
		roots[k] = cmplx.Rect(1, -2*math.Pi*float64(k)/float64(size))
	}
	for k := range size / 4 {
		for c := range columns {
			root := roots[k*c%size]
			planes[2*k*columns+c], planes[(2*k+1)*columns+c] = complex(real(root), 0), complex(imag(root), 0)
		}
	}
	fields := slices.Clip(fieldsOf(kernel.Table("roots", kernel.CF32, roots), kernel.Table("twiddles", kernel.F32, planes)))
	planarTables.Store(size, fields)
	return fields
}

// twiddles are those of fft_passes.cu for a size: for the first pass and then for the second, by output and then by column.
func twiddles(size int64) kernel.Arg {
	if known, ok := twiddleTables.Load(size); ok {
		return known.(kernel.Arg)
	}
	var table []complex128
	for _, stride := range []int64{size / 16, size / 256} {
		for i := range 16 * stride {
			table = append(table, cmplx.Rect(1, -2*math.Pi*float64(i/stride*(i%stride))/float64(16*stride)))
		}
	}
	arg := kernel.Table("twiddles", kernel.CF32, table)
	twiddleTables.Store(size, arg)
	return arg
}
