package shape

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"strings"

	"gocuda/engine/kernel"
)

// Channels is a polyphase filter bank and its transform, in one kernel. Row t of its output has an element for each
// Chosen channel c:
//
//	Σ Taps[k] · x[m − k] · exp(−2πj · c · (m − k + Stride + 1) / Size),  m = (t + 1) · Stride − 1
//
// If only Deinterleave steps read the rows, the kernel stores each channel as a stream of its own.
type Channels struct {
	// Size is the number of channels, of which one row must fit in shared memory. Stride is the inputs for each row.
	Size, Stride int64
	Taps         []complex128
	Chosen       []int64
	// Memory and Horizon are as for a FIR.
	Memory, Horizon int64
}

// Span returns how many inputs a row depends on: the taps, padded to a multiple of the size.
func (c Channels) Span() int64 { return kernel.CeilDiv(int64(len(c.Taps)), c.Size) * c.Size }

func (c Channels) Form(at kernel.Site) kernel.Form {
	ways, span := int64(len(c.Chosen)), c.Span()
	oldestFirst := make([]complex128, span)
	copy(oldestFirst, c.Taps)
	slices.Reverse(oldestFirst)

	// An odd pitch spreads both rows and columns over the banks of shared memory.
	const bytes, longestRun, pieces = 40 << 10, 8, 512
	fitting := max(int64(min(at.Device.SharedBytes, bytes))/(8*c.Size)-1, 0) | 1
	// Rows that lie Size inputs apart have the same taps on the same samples, so one lane takes a run of them.
	gap, run := int64(1), int64(1)
	if c.Size%c.Stride == 0 && c.Size/c.Stride <= fitting {
		gap = c.Size / c.Stride
		run = min(fitting/gap, longestRun)
	}
	rows := gap * run * max(min(fitting/(gap*run), pieces/(gap*c.Size)), 1)
	if !at.Device.Wide {
		// The transform's vectors go down the rows.
		rows = max(rows, min(32, 16384/c.Size))
		oldestFirst = doubled(oldestFirst)
	}

	defines := kernel.Defines{"SIZE": c.Size, "STRIDE": c.Stride, "WAYS": ways, "GAP": gap, "RUN": run, "ROWS": rows}
	copies := 8
	if at.Device.Wide {
		defines["WIDE"], copies = 1, 6*int(run)
	}
	return kernel.Form{
		Footprint: func(_ int, out kernel.Span) kernel.Span {
			rows := out.Rows(ways)
			return kernel.Span{Lo: max((rows.Lo+1)*c.Stride-span, c.Horizon), Hi: rows.Hi * c.Stride}
		},
		Retain:  max(c.Memory-span, 0),
		Files:   []kernel.File{kernels.File("channels")},
		Defines: defines,
		Fields: fieldsOf(append(c.transform(defines),
			kernel.Integer("depth", span/c.Size), kernel.Integer("horizon", c.Horizon), kernel.Table("taps", kernel.F32, oldestFirst))...),
		Tiling: &kernel.Tiling{Lanes: lanes(at.Device, min(rows/run*c.Size, 256)), Tile: rows * ways, Copies: copies, Deinterleaves: true},
	}
}

// doubled returns each value twice.
func doubled(values []complex128) []complex128 {
	pairs := make([]complex128, 2*len(values))
	for i := range pairs {
		pairs[i] = values[i/2]
	}
	return pairs
}

// transform defines an FFT pass for each small factor of the size. It returns the twiddles, and the position at
// which the passes leave each chosen channel.
func (c Channels) transform(defines kernel.Defines) []kernel.Arg {
	var passes strings.Builder
	rest, frequencies, places := c.Size, slices.Clone(c.Chosen), make([]complex128, len(c.Chosen))
	for _, radix := range []int64{4, 2, 3, 5, 7} {
		for rest%radix == 0 {
			fmt.Fprintf(&passes, "apply(%d, %d); ", radix, rest)
			rest /= radix
			for way, f := range frequencies {
				places[way] += complex(float64(f%radix*rest), 0)
				frequencies[way] = f / radix
			}
		}
	}
	for way, f := range frequencies {
		places[way] += complex(float64(f), 0)
	}
	defines["PASSES(apply)"], defines["REST"] = passes.String(), rest
	twiddles := make([]complex128, c.Size)
	for k := range twiddles {
		twiddles[k] = cmplx.Rect(1, 2*math.Pi*float64(k)/float64(c.Size))
	}
	return []kernel.Arg{kernel.Table("twiddles", kernel.CF32, twiddles), kernel.Table("places", kernel.I32, places)}
}
