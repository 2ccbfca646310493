package shape

import (
	"maps"

	"gocuda/engine/kernel"
)

// Sliding makes row n of its output from the Len rows that start at n + First, in rows of Width elements. It combines
// them with an associative and commutative f(a, b), of which zero is the identity.
//
// Its cost for each output hardly depends on Len, which reaches the kernel at launch. Nothing is ever taken out of a
// result, so an element, and its rounding, touch only the windows that hold it.
type Sliding struct {
	Func
	First, Len, Width int64
	// Memory is how many past rows are kept, so that a longer window can follow this one.
	Memory int64
	// Horizon is the first row that is still known; those before it count as zero.
	Horizon int64
}

// Form implements kernel.Shape.
func (w Sliding) Form(at kernel.Site) kernel.Form {
	layout := newBands(w.Width, 64, 63)
	if at.Device.Wide {
		// A chunk's length is odd, to spread the lanes' reads over the banks of shared memory.
		const chunk = 7
		pieces := int64(256)
		for 2*pieces*((chunk+2)*at.Out.Size+4) > int64(at.Device.SharedBytes) {
			pieces /= 2
		}
		layout = newBands(w.Width, pieces, chunk)
	}
	// A window of a few bands is cheaper to read again than to total in a pass of its own.
	spanned, passes := (w.Len-1)/layout.rows(), 2
	if spanned < 3 {
		spanned, passes = 0, 1
	}
	ahead := (w.First + w.Len - 1) * w.Width
	form := kernel.Form{
		Footprint: func(_ int, out kernel.Span) kernel.Span {
			return kernel.Span{Lo: max(out.Lo+w.First*w.Width, w.Horizon*w.Width), Hi: out.Hi + ahead}
		},
		Retain:  max(w.Memory+w.First, 0) * w.Width,
		Files:   []kernel.File{w.File},
		Defines: kernel.Defines{"COMBINE(a, b)": w.call("a", "b")},
		Fields: append(w.fields(), fieldsOf(
			kernel.Integer("length", w.Len), kernel.Integer("ahead", ahead),
			kernel.Integer("horizon", w.Horizon*w.Width), kernel.Integer("spanned", spanned),
		)...),
	}
	maps.Copy(form.Defines, w.Defines)
	layout.lay(&form, at, spanned)
	form.Files = append(form.Files, kernels.File("sliding"))
	form.Tiling.Copies = 8
	form.Tiling.Passes = func(int) int { return passes }
	form.Tiling.Scratch = min(spanned, 1) * (spanned + form.Tiling.MaxGroups) * w.Width * at.Out.Size
	return form
}
