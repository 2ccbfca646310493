package shape

import (
	"bytes"
	"encoding/binary"
	"slices"

	"gocuda/engine/kernel"
)

// BCH is a systematic BCH code, which may be shortened. Its generator has the 2·T roots from α^FirstRoot on. A codeword is
// K symbols of data, highest coefficient first, and then up to 256 bits of parity. Each element of a stream holds one symbol.
type BCH struct {
	Field Galois
	// Binary makes each symbol a bit, the lowest of its element. Otherwise it is a Reed-Solomon code, whose Field must be GF(256).
	Binary    bool
	N, K, T   int64
	FirstRoot int64
}

func (c BCH) symbolBits() int64 {
	if c.Binary {
		return 1
	}
	return 8
}

// generator returns the coefficients of the generator polynomial, highest first, less its leading 1.
func (c BCH) generator() []uint16 {
	times, order, taken := c.Field.multiplier(), int64(len(c.Field)), map[int64]bool{}
	g := []uint16{c.Field[0]}
	for first := range 2 * c.T {
		// A polynomial over GF(2) also has the square of each of its roots.
		for root := (c.FirstRoot + first) % order; !taken[root]; {
			g, taken[root] = append(g, 0), true
			for i := len(g) - 1; i > 0; i-- {
				g[i] ^= times(g[i-1], c.Field[root])
			}
			if c.Binary {
				root = 2 * root % order
			}
		}
	}
	return g[1:]
}

// remainder is the register of a division by the generator, highest coefficient first, and then zeros.
type remainder [4]uint64

// division has the remainder that each byte leaves in an empty register, as the table of a CRC does.
type division [256]remainder

func (c BCH) division() (table division) {
	g, times, size := c.generator(), c.Field.multiplier(), int(c.symbolBits())
	for octet := range table {
		register := make([]uint16, len(g))
		for shift := 8 - size; shift >= 0; shift -= size {
			quotient := register[0] ^ uint16(octet>>shift&(1<<size-1))
			register = append(register[1:], 0)
			for i := range g {
				register[i] ^= times(quotient, g[i])
			}
		}
		for i, symbol := range register {
			table[octet][i*size/64] |= uint64(symbol) << (64 - size - i*size%64)
		}
	}
	return table
}

// carries returns what each bit of the register turns into between the end of each chunk and the end of the last, if only zeros come.
func (d *division) carries(bits, chunks, chunkBytes int64) []remainder {
	rows := make([]remainder, bits*chunks)
	for bit := range bits {
		var r remainder
		r[bit/64] = 1 << (63 - bit%64)
		for chunk := chunks - 1; chunk >= 0; chunk-- {
			rows[bit*chunks+chunk] = r
			for range chunkBytes {
				row := &d[r[0]>>56]
				r = remainder{r[0]<<8 ^ r[1]>>56 ^ row[0], r[1]<<8 ^ r[2]>>56 ^ row[1], r[2]<<8 ^ r[3]>>56 ^ row[2], r[3]<<8 ^ row[3]}
			}
		}
	}
	return rows
}

// rawTable returns the field of a table whose entries the kernel gives a type of its own.
func rawTable(name string, entries any) kernel.Field {
	var data bytes.Buffer
	_ = binary.Write(&data, binary.LittleEndian, entries) // It fails only for a type of no fixed size.
	return kernel.Field{Name: name, Type: kernel.U8, Data: data.Bytes(), Table: true}
}

// form returns a kernel that divides each row of in inputs by the generator, and then makes a row of out outputs. On a GPU
// a short codeword has a lane, and a long one a group.
func (c BCH) form(at kernel.Site, in, out int64, files ...kernel.File) kernel.Form {
	size, parity, table := kernel.CeilDiv(in*c.symbolBits(), 8), (c.N-c.K)*c.symbolBits(), c.division()
	tiling := &kernel.Tiling{Lanes: 1, Groups: func(tiles int) int { return tiles + 1 }, Copies: 16}
	codewords, team, chunks := int64(32), 1, int64(1)
	if at.Device.Wide {
		tiling.Lanes = lanes(at.Device, codewords)
	}
	if size > 256 {
		if codewords = 1; at.Device.Wide {
			tiling.Lanes = lanes(at.Device, 128)
			team, chunks = tiling.Lanes, 32
		}
	}
	tiling.Tile = codewords * out
	chunk := kernel.CeilDiv(size, chunks)
	form := kernel.Form{
		Footprint: Rowwise(in, out),
		Files:     append([]kernel.File{kernels.File("bch")}, files...),
		Defines: kernel.Defines{
			"LENGTH": c.N, "DATA": c.K, "SYMBOL_BITS": c.symbolBits(), "ROW_IN": in, "ROW_OUT": out,
			"CODEWORDS": codewords, "TEAM": team, "CHUNKS": chunks, "CHUNK_BYTES": chunk,
		},
		Fields: []kernel.Field{rawTable("division", table[:])},
		Tiling: tiling,
	}
	if chunks > 1 {
		form.Fields = append(form.Fields, rawTable("carries", table.carries(parity, chunks, chunk)))
	}
	return form
}

// BCHEncoder turns each K elements into a codeword of N.
type BCHEncoder struct{ BCH }

func (e BCHEncoder) Form(at kernel.Site) kernel.Form {
	return e.form(at, e.K, e.N, kernels.File("bch_encoder"))
}

// BCHDecoder turns each N elements into the K symbols of data of the codeword that differs from them in at most T, and then
// how many those are. If there is none, the data stay as they came, and the count is 255.
type BCHDecoder struct{ BCH }

func (d BCHDecoder) Form(at kernel.Site) kernel.Form {
	form := d.form(at, d.N, d.K+1, kernels.File("galois"), kernels.File("bch_decoder"))
	form.Defines["MOST_ERRORS"], form.Defines["FIRST_ROOT"], form.Defines["DEGREE"] = d.T, d.FirstRoot, d.Field.degree()
	powers := slices.Concat(d.Field, d.Field, d.Field[:1])
	form.Fields = append(form.Fields, rawTable("powers", []uint16(powers)), rawTable("logs", d.Field.logarithms()))
	return form
}
