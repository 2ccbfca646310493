package shape

import (
	"maps"

	"gocuda/engine/kernel"
)

// bands is the tiling of shapes that run down each column of a stream of rows. bands.cu explains it.
type bands struct{ width, columns, chunks, chunk int64 }

// newBands returns a layout of at most so many pieces. Its chunks are a power of two in number.
func newBands(width, pieces, chunk int64) bands {
	b := bands{width: width, columns: min(width, 16, pieces), chunks: 1, chunk: chunk}
	for 2*b.pieces() <= pieces {
		b.chunks *= 2
	}
	return b
}

func (b bands) pieces() int64 { return b.chunks * b.columns }
func (b bands) rows() int64   { return b.chunks * b.chunk }

// apply gives a form the layout's file, macros and Tiling. Groups also run for so many earlier bands, before the job.
func (b bands) apply(form *kernel.Form, at kernel.Site, earlier int64) {
	const jobElements = 1 << 24
	form.Files = append(form.Files, kernels.File("bands"))
	maps.Copy(form.Defines, kernel.Defines{"WIDTH": b.width, "COLUMNS": b.columns, "CHUNKS": b.chunks, "CHUNK": b.chunk})
	form.Tiling = &kernel.Tiling{
		Lanes: lanes(at.Device, b.pieces()), Tile: b.rows() * b.width, MaxGroups: max(jobElements/(b.rows()*b.width), 1),
		Groups: func(tiles int) int { return (int(earlier) + tiles) * int(kernel.CeilDiv(b.width, b.columns)) },
	}
}
