package shape

import "gocuda/engine/kernel"

// Sliding makes row n of its output from the Len rows that start at n + First, in rows of Width elements. It combines
// them with an associative and commutative f(a, b), of which zero is the identity.
//
// Its cost for each output hardly depends on Len, and changing Len compiles nothing. Unlike a running sum it never
// subtracts, so an element, and its rounding, affect only the windows that hold it.
type Sliding struct {
	Func
	First, Len, Width int64
	// Memory is how many past rows are kept, so that a longer window can follow this one.
	Memory int64
	// Horizon is the first row that is still known; those before it count as zero.
	Horizon int64
}

func (s Sliding) Form(at kernel.Site) kernel.Form {
	layout := newBands(s.Width, 64, 63)
	if at.Device.Wide {
		// A chunk's length is odd, to spread the lanes' reads over the banks of shared memory.
		const chunk = 7
		pieces := int64(256)
		for 2*pieces*((chunk+2)*at.Out.Size+4) > int64(at.Device.SharedBytes) {
			pieces /= 2
		}
		layout = newBands(s.Width, pieces, chunk)
	}
	// A window of a few bands is cheaper to read again than to total in a pass of its own.
	spanned, passes := (s.Len-1)/layout.rows(), 2
	if spanned < 3 {
		spanned, passes = 0, 1
	}
	ahead := (s.First + s.Len - 1) * s.Width
	form := kernel.Form{
		Footprint: func(_ int, out kernel.Span) kernel.Span {
			return kernel.Span{Lo: max(out.Lo+s.First*s.Width, s.Horizon*s.Width), Hi: out.Hi + ahead}
		},
		Retain:  max(s.Memory+s.First, 0) * s.Width,
		Files:   []kernel.File{s.File},
		Defines: s.defines(kernel.Defines{"COMBINE(a, b)": s.call("a", "b")}),
		Fields: append(s.fields(), fieldsOf(
			kernel.Integer("length", s.Len), kernel.Integer("ahead", ahead),
			kernel.Integer("horizon", s.Horizon*s.Width), kernel.Integer("spanned", spanned),
		)...),
	}
	layout.apply(&form, at, spanned)
	form.Files = append(form.Files, kernels.File("sliding"))
	form.Tiling.Copies = 8
	form.Tiling.Passes = func(int) int { return passes }
	form.Tiling.Scratch = min(spanned, 1) * (spanned + form.Tiling.MaxGroups) * s.Width * at.Out.Size
	return form
}
