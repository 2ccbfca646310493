package fec

import (
	"slices"

	"gocuda/engine/block"
	"gocuda/engine/kernel"
)

const (
	wrapping  = "It takes only the codes of gocuda.cc_encoder.make or gocuda.cc_decoder.make, and those of a list must be alike."
	unwrapped = wrapping + " ann must be None, as it must for stock to run."
	softChain = "\n\n\t48 · x + 128 → float_to_uchar → depuncture_bb → "
)

func codes(kind string) block.Param {
	return block.Param{Name: kind + "_obj_list", Type: block.Object, Doc: "A code, or a list of like ones."}
}

func codesField(kind string) block.Field {
	return block.Field{For: kind + "_obj_list", ID: kind + "_list", Label: "Codes", Default: kind + "_variable"}
}

var (
	threading = block.Param{Name: "threading", Type: block.Object, Doc: `None, "ordinary" or "capillary". Frames run in parallel with each.`}
	puncpat   = block.Param{Name: "puncpat", Type: block.Text, Default: "11", Doc: "The puncturing pattern, in which a 0 is a hole."}
	// softParams follow the codes and the threading in both decoders.
	softParams = []block.Param{
		{Name: "ann", Type: block.Object, Default: "None", Doc: "None."}, puncpat,
		{Name: "integration_period", Type: kernel.I64, Default: 10000, Doc: "Has no effect."},
		{Name: "flush", Type: block.Object, Default: "None", Doc: "Has no effect."},
		{Name: "rotator", Type: block.Object, Default: "None", Doc: "Has no effect."},
	}

	threadingField = block.Field{ID: "threadtype", Label: "Threading Type", Type: "enum", Options: []string{"capillary", "ordinary", "none"}}
	puncpatField   = block.Field{For: "puncpat", Label: "Puncture Pattern", Default: "'11'"}
	softFields     = []block.Field{
		codesField("decoder"), {For: "ann", Label: "Annihilator"}, puncpatField,
		{ID: "value", Type: "string", Default: "fec_extended_decoder", Hide: "all"},
	}
)

const threadingArg = "${None if str(threadtype) == 'none' else repr(str(threadtype))}"

var _ = block.Register(block.Family{
	Stock:    "fec.extended_encoder",
	Doc:      "Encodes and punctures.\n\n\tencoder → puncture_bb",
	Differs:  wrapping + " A puncpat of None punctures nothing, where stock fails.",
	Variants: block.Only(kernel.U8, kernel.U8),
	Params:   []block.Param{codes("encoder"), threading, {Name: "puncpat", Type: block.Object, Default: "None", Doc: puncpat.Doc}},
	Companions: []block.Companion{{
		ID: "fec_extended_encoder", Label: "FEC Extended Encoder", Category: block.ErrorCoding,
		Fields: []block.Field{codesField("encoder"), threadingField, puncpatField, {For: "puncpat", Type: "string"}},
		Args:   map[string]string{"threading": threadingArg},
	}},
})

var _ = block.Register(block.Family{
	Stock:    "fec.extended_decoder",
	Doc:      "Decodes punctured symbols near −1 and 1." + softChain + "decoder",
	Differs:  unwrapped + " The frames of a list of codes are all tagged as the first one's.",
	Variants: block.Only(kernel.F32, kernel.U8),
	Params:   append([]block.Param{codes("decoder"), threading}, softParams...),
	Companions: []block.Companion{{
		ID: "fec_extended_decoder", Label: "FEC Extended Decoder", Category: block.ErrorCoding,
		Fields: append(softFields, threadingField),
		Args:   map[string]string{"threading": threadingArg, "integration_period": "10000", "flush": "None", "rotator": "None"},
	}},
})

var _ = block.Register(block.Family{
	Stock:    "fec.extended_tagged_decoder",
	Doc:      "Decodes packets of punctured symbols near −1 and 1." + softChain + "tagged_decoder",
	Differs:  unwrapped,
	Variants: block.Only(kernel.F32, kernel.U8),
	Params: slices.Concat([]block.Param{codes("decoder")}, softParams, []block.Param{
		{Name: "lentagname", Type: block.Object, Default: "None", Doc: "The key of the length tags, which count the holes too. With None it takes whole frames."},
		mtu,
	}),
	Companions: []block.Companion{{
		ID: "fec_extended_tagged_decoder", Label: "FEC Extended Tagged Decoder", Category: block.ErrorCoding,
		Fields: append(softFields, block.Field{For: "lentagname", Label: "Length Tag Name", Type: "string"}, block.Field{For: "mtu", Label: "MTU (bytes)"}),
		Args:   map[string]string{"integration_period": "10000", "flush": "None", "rotator": "None"},
	}},
})
