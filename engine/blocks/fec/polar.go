package fec

import (
	"math/bits"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
	"gocuda/engine/shape"
)

const (
	longestPolar = 1 << 15
	// largestList bounds the bits of all a list's paths.
	largestList = 1 << 18
)

var (
	blockSize = family.Param{
		Name: "block_size", Type: kernel.I32, Range: &family.Range{Min: 8, Max: longestPolar}, Doc: "Symbols in a frame: a power of 2.",
	}
	infoBits = family.Param{
		Name: "num_info_bits", Type: kernel.I32, Range: &family.Range{Min: 1, Max: longestPolar}, Doc: "Bits of information in a frame.",
	}
	frozenPositions = family.Param{
		Name: "frozen_bit_positions", Type: kernel.I32, Length: &family.Range{Min: 0, Max: longestPolar},
		Doc: "The places that carry no information, in rising order.",
	}
	frozenValues = family.Param{
		Name: "frozen_bit_values", Type: kernel.I32, Length: frozenPositions.Length, Range: &family.Range{Min: 0, Max: 1},
		Doc: "The bits at those places. Any that are missing are 0.",
	}
	isPacked = family.Param{
		Name: "is_packed", Type: family.Bool, Default: false, Doc: "Whether input and output have 8 bits to a byte, highest first.",
	}
	listSize = family.Param{
		Name: "max_list_size", Type: kernel.I32, Range: &family.Range{Min: 1, Max: 64}, Doc: "Paths that it follows.",
	}
	systematic = family.Param{Name: "systematic", Type: family.Bool, Default: false}
)

// definePolar declares a maker, and Companion's variable for it.
func definePolar(name, label, doc, differs string, params ...family.Param) *family.Family {
	return define(maker{
		Stock: "fec.polar_" + name + ".make", Doc: doc, Differs: differs, Params: params,
		ID: "variable_polar_" + name + "_def", Label: label, Dimension2: "4",
		Fields: []family.Field{{For: "block_size", Label: "Block Size (N)"}, {For: "num_info_bits", Label: "Information Bits (K)"}},
	})
}

const (
	polarLimits = "block_size must be from 8 to 32,768."
	shortFrames = polarLimits + " Below 32 it gives the code's own words, which some of VOLK's kernels do not."
	polarTies   = polarLimits + " Where both values of a bit are just as likely, as with inputs of only ±1, it may take the other. " +
		"NaN counts as 0."
)

var (
	_ = definePolar("encoder", "Polar Encoder Definition", "Defines a polar code for the encoders.",
		shortFrames+" A packed code's num_info_bits must be a multiple of 8.", blockSize, infoBits, frozenPositions, frozenValues, isPacked)
	_ = definePolar("encoder_systematic", "Systematic Polar Encoder Definition",
		"Defines a polar code whose frames hold the information itself, for the encoders.", shortFrames, blockSize, infoBits, frozenPositions)
	_ = definePolar("decoder_sc", "Polar SC Decoder Definition", "Defines a polar code for the decoders, which use successive cancellation.",
		polarTies, blockSize, infoBits, frozenPositions, frozenValues)
	_ = definePolar("decoder_sc_systematic", "Systematic Polar SC Decoder Definition",
		"Defines the code of polar_encoder_systematic for the decoders, which use successive cancellation.",
		polarTies, blockSize, infoBits, frozenPositions)
	_ = definePolar("decoder_sc_list", "Polar SC List Decoder Definition",
		"Defines a polar code for the decoders, which use successive cancellation on a list of paths, and give the likeliest.",
		polarTies+" max_list_size must be at most 64, and times block_size at most 262,144. It need not be a power of 2. "+
			"It errs less often than stock, which now and then overwrites a path that it has kept.",
		listSize, blockSize, infoBits, frozenPositions, frozenValues)
)

// polarCode returns a block's code, and its bits of information.
func polarCode(b *family.Builder) (code shape.PolarCode, information int64) {
	size, places, values := b.Int("block_size"), family.Floats(b.List("frozen_bit_positions")), b.List("frozen_bit_values")
	if bits.OnesCount64(uint64(size)) != 1 || int64(len(places)) >= size {
		b.Refuse("block_size must be a power of 2 above the %d frozen bits, got %d", len(places), size)
	}
	code = shape.PolarCode{Frozen: make([]bool, size), Values: make([]byte, size), Systematic: b.Bool("systematic")}
	for i, place := range places {
		if place < 0 || place >= float64(size) || i > 0 && place <= places[i-1] {
			b.Refuse("frozen_bit_positions must rise, from 0 to below block_size, got %.0f at index %d", place, i)
			break
		}
		if code.Frozen[int(place)] = true; i < len(values) {
			code.Values[int(place)] = byte(real(values[i]))
		}
	}
	return code, size - int64(len(places))
}

var _ = encoders.add("polar", []family.Param{blockSize, frozenPositions, frozenValues, systematic, isPacked}, func(b *family.Builder) coder {
	code, information := polarCode(b)
	c := coder{Type: kernel.U8, In: information, Out: b.Int("block_size"), Apply: oneStep(b, shape.PolarEncoder{PolarCode: code}), PacketWords: 1}
	if encode := c.Apply; b.Bool("is_packed") {
		if information%8 != 0 {
			b.Refuse("num_info_bits must be a multiple of 8 for a packed code, got %d", information)
		}
		c.In, c.Out = c.In/8, c.Out/8
		c.Apply = func(bytes family.Stream) family.Stream { return packed(b, encode(unpacked(b, bytes))) }
	}
	return c
})

var _ = decoders.add("polar", []family.Param{blockSize, frozenPositions, frozenValues, systematic, listSize}, func(b *family.Builder) coder {
	code, information := polarCode(b)
	size, decoder := b.Int("block_size"), shape.PolarDecoder{PolarCode: code, Paths: b.Int("max_list_size")}
	if decoder.Paths*size > largestList {
		b.Refuse("max_list_size must be at most %d for this block_size, got %d", largestList/size, decoder.Paths)
	}
	return coder{Type: kernel.F32, In: size, Out: information, Apply: oneStep(b, decoder), PacketWords: 1}
})
