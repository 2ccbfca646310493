package fec

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

const (
	anyAlist = "It takes a file however that is spaced or filled up with zeros, and raises ValueError where stock would abort or read " +
		"amiss. Columns times rows may be 2²⁸ at most."
	lowestBits  = "Only the lowest bit of each byte counts."
	layered     = "Twins decode by layered min-sum, for 1,000 iterations at most, or fewer if the matrix is large and dense."
	triangleDoc = "The rows below the upper triangle that the matrix begins with."
)

var (
	alistFile = family.Param{Name: "alist_file", Type: family.Text, Doc: "The parity-check matrix, in the alist format."}
	gap       = family.Param{Name: "gap", Type: kernel.I32, Doc: triangleDoc}
	fileField = family.Field{For: "alist_file", ID: "file", Label: "AList File", Type: "file_open"}
)

func iterations(name string, byDefault int) family.Param {
	return family.Param{Name: name, Type: kernel.I32, Default: byDefault, Doc: "The most passes over a word's checks."}
}

// unevaluated keeps Companion from making a variable's value as it edits, which would read a file and eliminate its matrix.
func unevaluated(f *family.Family, call string) *family.Family {
	c := &f.Companions[0]
	c.Fields, c.Value, c.Call = append(c.Fields, ignored), "${value}", call
	return f
}

// defineMatrix declares a class of matrix objects, which is written in python/gocuda/codes.
func defineMatrix(letter, label, doc, differs string, params ...family.Param) *family.Family {
	filename := family.Param{Name: "filename", Type: family.Text, Doc: "The matrix, in the alist format."}
	return unevaluated(family.Register(family.Family{
		Stock:    "fec.ldpc_" + letter + "_matrix",
		Doc:      doc + "\n\nIt returns stock's own object, and records the matrix, which that object does not reveal.",
		Differs:  anyAlist + differs,
		Variants: family.Only(kernel.U8, kernel.U8),
		Params:   append([]family.Param{filename}, params...),
		Companions: []family.Companion{{
			ID: "variable_ldpc_" + letter + "_matrix_def", Label: label, Category: family.ErrorCoding, Variable: "%s",
			Fields: []family.Field{{For: "filename", Label: "File", Type: "file_open"}},
		}},
	}), "")
}

var _ = defineMatrix("H", "LDPC Parity Check Matrix", "Reads a parity-check matrix whose parity bits come first, for the LDPC codes.",
	" It must be upper triangular but for its last gap rows, as stock's encoder assumes.", gap)

var _ = defineMatrix("G", "LDPC Generator Matrix", "Reads a generator matrix [I P], for the LDPC codes.", "")

var _ = unevaluated(define(maker{
	Stock:   "fec.ldpc_encoder.make",
	Doc:     "Defines an LDPC code for the encoders, by any parity-check matrix.",
	Differs: anyAlist + " " + lowestBits,
	Params:  []family.Param{alistFile},
	ID:      "variable_ldpc_encoder_def", Label: "LDPC Encoder Definition", Fields: []family.Field{fileField}, Dimension2: "4",
}), "")

var _ = unevaluated(define(maker{
	Stock: "fec.ldpc_par_mtrx_encoder.make",
	Doc: "Defines an LDPC code for the encoders, by a file such as gocuda.ldpc_H_matrix takes. " +
		"make_H(H_obj) takes what that has returned instead.",
	Differs: lowestBits,
	Params:  []family.Param{alistFile, withDefault(gap, 0)},
	ID:      "variable_ldpc_encoder_H_def", Label: "LDPC Encoder Definition (via Parity Check)",
	Fields: []family.Field{{ID: "H", Label: "Parity Check Matrix", Type: "raw"}},
	Args:   map[string]string{"alist_file": "", "gap": ""},
}), "gocuda.ldpc_par_mtrx_encoder.make_H(${H})")

var _ = unevaluated(define(maker{
	Stock:   "fec.ldpc_gen_mtrx_encoder.make",
	Doc:     "Defines an LDPC code for the encoders, by its generator matrix.",
	Differs: lowestBits,
	Params:  []family.Param{{Name: "G_obj", Type: family.Object, Doc: "What gocuda.ldpc_G_matrix has returned."}},
	ID:      "variable_ldpc_encoder_G_def", Label: "LDPC Encoder Definition (via Generator)",
	Fields: []family.Field{{For: "G_obj", ID: "G", Label: "LDPC Generator Matrix"}},
}), "")

var _ = unevaluated(define(maker{
	Stock: "fec.ldpc_decoder.make",
	Doc: "Defines an LDPC code for the decoders, which take soft bits. " +
		"Before GNU Radio 3.10.10 the second argument is sigma, as in stock.",
	Differs: layered + " They find the scale of each word's soft bits, so they need neither sigma nor true log-likelihood ratios. " + anyAlist,
	Params:  []family.Param{alistFile, iterations("max_iterations", 50)},
	ID:      "variable_ldpc_decoder_def", Label: "LDPC Decoder Definition", Dimension1: "4", Dimension2: "4",
	Fields: []family.Field{
		fileField, {For: "max_iterations", ID: "max_iter", Label: "Max Iterations"},
		{ID: "sigma", Type: "float", Default: "0.5", Hide: "all"},
	},
}), "gocuda.ldpc_decoder.make(${file}, max_iterations=${max_iter})")

var _ = unevaluated(define(maker{
	Stock:   "fec.ldpc_bit_flip_decoder.make",
	Doc:     "Defines an LDPC code for the decoders, which take what is above 0 for a 1, and all else for a 0.",
	Differs: layered + " That corrects more errors than flipping bits does.",
	Params: []family.Param{
		{Name: "mtrx_obj", Type: family.Object, Doc: "What gocuda.ldpc_H_matrix or gocuda.ldpc_G_matrix has returned, or its get_base_sptr()."},
		iterations("max_iter", 100),
	},
	ID: "variable_ldpc_bit_flip_decoder_def", Label: "LDPC Bit Flip Decoder Definition",
	Fields: []family.Field{
		{For: "mtrx_obj", ID: "matrix_object", Label: "LDPC FEC Matrix ID"}, {For: "max_iter", ID: "max_iterations", Label: "Max Iterations"},
	},
}), "gocuda.ldpc_bit_flip_decoder.make(${matrix_object}.get_base_sptr(), ${max_iterations})")
