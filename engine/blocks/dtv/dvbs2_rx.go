package dtv

import (
	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

var _ = family.Register(family.Family{
	Stock: "gocuda.dvbs2_rx",
	Doc: `Receives one mode of DVB-S2, and gives the packets of its transport stream that pass their check.

	fir_filter_ccf → feedforward_symbol_sync_cc → dvbs2_frame_sync_cc → dvbs2_carrier_sync_cc → dvbs2_demapper_cf
	→ dvb_ldpc_decoder → dvb_bch_decoder → dvb_bbscrambler_bb → dvbs2_deframer_bb

It finds the level, the clock, the frames, whether those have pilots, and a carrier offset of up to 4% of the symbol rate. It
finds them again after a fade.`,
	Variants: family.Only(kernel.CF32, kernel.U8),
	Params: withMode(append([]family.Param{
		{Name: "sps", Type: kernel.F64, Range: &family.Range{Min: 2, Max: 1024}, Default: 2, Doc: "Samples in a symbol. It need not be a whole number."},
		{Name: "rolloff", Type: kernel.F64, Range: &family.Range{Min: 0.05, Max: 1}, Default: 0.2, Doc: "That of the root-raised-cosine pulse."},
		optionalGoldcode(), lockedParam, snrParam, frequencyParam,
	}, countParams...)...),
	Companions: modeDialog("dvbs2_rx", "DVB-S2 Receiver",
		family.Field{For: "sps", Label: "Samples per Symbol"}, family.Field{For: "rolloff", Label: "Roll-off"}, goldcodeField),
})
