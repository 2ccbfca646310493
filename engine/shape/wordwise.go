package shape

import (
	"cmp"

	"gocuda/engine/kernel"
)

// wordwise returns a form that gives each group so many words of in elements, which become out elements. The group works in a
// Workspace of so many bytes, which is in the job's scratch memory if its own is too small. wordwise.cu has the kernel's side.
func wordwise(at kernel.Site, in, out, words, bytes, lanesWanted int64, files ...string) kernel.Form {
	// The kernel may keep spare bytes of shared memory for itself.
	const stackBytes, scratchBytes, memoryShare, spare = 256 << 10, 64 << 20, 256, 4 << 10
	form := kernel.Form{
		Footprint: Rowwise(in, out),
		Files:     []kernel.File{kernels.File("wordwise")},
		Defines:   kernel.Defines{"WORD_IN": in, "WORD_OUT": out, "WORDS": words, "WORKSPACE_BYTES": bytes, "IN_SCRATCH": 0},
		Tiling:    &kernel.Tiling{Lanes: 1, Tile: words * out, Groups: func(tiles int) int { return tiles + 1 }},
	}
	for _, name := range files {
		form.Files = append(form.Files, kernels.File(name))
	}
	room := int64(stackBytes)
	if at.Device.Wide {
		form.Tiling.Lanes, room = lanes(at.Device, lanesWanted), int64(at.Device.SharedBytes)-spare
	}
	if bytes > room {
		form.Defines["IN_SCRATCH"], form.Tiling.MaxGroups = 1, max(min(scratchBytes, cmp.Or(at.Device.Memory/memoryShare, scratchBytes))/bytes, 1)
		form.Tiling.Scratch = (form.Tiling.MaxGroups + 1) * bytes
	}
	return form
}
