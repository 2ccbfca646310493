package digital

import (
	"slices"

	"gocuda/engine/family"
	"gocuda/engine/kernel"
)

var _ = family.Register(family.Family{
	Stock: "digital.ofdm_sync_sc",
	Doc: `Finds OFDM frames by their first symbol, whose two halves are alike, after Schmidl and Cox.

	P[n] = Σ x[n − k] · conj(x[n − k − N/2]) over N/2,  M = |P|² / (½ Σ |x|² over N)²

The second output is 1 in the middle of each plateau of M. The first holds arg P from there on: the carrier offset, in
radians for each half symbol.`,
	Differs:  "It gives the last samples of a stream too.",
	Variants: []family.Variant{{Suffix: "_cfb", In: kernel.CF32, Out: kernel.F32}},
	Params: []family.Param{
		fftLength, prefixLength,
		{Name: "use_even_carriers", Type: family.Bool, Default: false, Doc: "Whether the first symbol has the even carriers, or else the odd."},
		{Name: "threshold", Type: kernel.F32, Default: 0.9, Get: "threshold", Set: "set_threshold", Doc: "The least M of a plateau."},
	},
	Companions: []family.Companion{{
		ID: "digital_ofdm_sync_sc_cfb", Label: "Schmidl & Cox OFDM Sync", Category: family.OFDM,
		Fields: []family.Field{
			{For: "fft_len", Label: "FFT Length"}, {For: "cp_len", Label: "CP Length"},
			{For: "use_even_carriers", Label: "Preamble Carriers", Type: "enum", Options: []string{"False", "True"}, Labels: []string{"Odd", "Even"}, Hide: "part"},
		},
		Outputs: []family.Socket{{Label: "freq_offset"}, {Label: "detect", Type: "byte"}},
	}},
})

// withDefault returns a parameter that need not be given.
func withDefault(p family.Param, value any) family.Param {
	p.Default = value
	return p
}

var (
	modemSizes = []family.Param{withDefault(fftLength, 64), withDefault(prefixLength, 16)}
	// modemFormat follows the keys.
	modemFormat = []family.Param{
		withDefault(occupiedCarriers, "those of 802.11a"), withDefault(pilotCarriers, "those of 802.11a"), withDefault(pilotSymbols, "those of 802.11a"),
		{Name: "bps_header", Type: kernel.I32, Default: 1, Doc: "Bits on each carrier of the header: 1, 2 or 3."},
		{Name: "bps_payload", Type: kernel.I32, Default: 1, Doc: "Bits on each carrier of the payload: 1, 2 or 3."},
		{Name: "sync_word1", Type: family.Object, Default: "None", Doc: "The first sync word, with every other carrier 0. None gives stock's."},
		{Name: "sync_word2", Type: family.Object, Default: "None", Doc: "The second, or an empty list. None gives stock's."},
	}
	modemOptions = []family.Param{
		{Name: "debug_log", Type: family.Bool, Default: false, Doc: "Whether to write the inner streams to files in the working folder."},
		{Name: "scramble_bits", Type: family.Bool, Default: false, Doc: "Whether header and payload are scrambled."},
	}
	packetKey = family.LengthKey("packet_length_tag_key", "packet_length")
)

const ownSeed = "It does not seed NumPy's global generator."

// modemCompanion returns the block of either end.
func modemCompanion(id, label, key string, args map[string]string, fields ...family.Field) []family.Companion {
	// An empty field stands for the default. So does (), on which stock fails, unless it is a second word beside a first.
	for _, name := range []string{"occupied_carriers", "pilot_carriers", "pilot_symbols", "sync_word1"} {
		args[name] = "${None if str(" + name + ") in ('', '()') else " + name + "}"
	}
	args["sync_word2"] = "${None if str(sync_word2) == '' or str(sync_word1) == str(sync_word2) == '()' else sync_word2}"
	args["bps_header"], args["bps_payload"] = "${1 + ['BPSK', 'QPSK'].index(header_mod.strip(chr(34)))}", "${1 + ['BPSK', 'QPSK', '8-PSK'].index(payload_mod.strip(chr(34)))}"
	flag := []string{"False", "True"}
	fields = append(fields,
		family.Field{For: "fft_len", Label: "FFT Length"}, family.Field{For: "cp_len", Label: "CP Length"},
		family.Field{For: "packet_length_tag_key", ID: "packet_len_key", Label: "Length Tag Key", Default: key},
		family.Field{ID: "header_mod", Label: "Header Modulation", Type: "enum", Options: []string{`"BPSK"`, `"QPSK"`}, Labels: []string{"BPSK", "QPSK"}},
		family.Field{ID: "payload_mod", Label: "Payload Modulation", Type: "enum", Options: []string{`"BPSK"`, `"QPSK"`, `"8-PSK"`}, Labels: []string{"BPSK", "QPSK", "8-PSK"}},
		family.Field{For: "scramble_bits", Type: "enum", Options: flag, Hide: "part"},
		family.Field{For: "debug_log", ID: "log", Label: "Log Debug Info", Type: "enum", Options: flag, Hide: "part"})
	for _, name := range []string{"occupied_carriers", "pilot_carriers", "pilot_symbols", "sync_word1", "sync_word2"} {
		fields = append(fields, family.Field{ID: name, Type: "raw", Default: "()", Hide: "part"})
	}
	return []family.Companion{{ID: id, Label: label, Category: family.OFDM, Fields: fields, Args: args}}
}

var _ = family.Register(family.Family{
	Stock: "digital.ofdm_tx",
	Doc: `Sends each packet of bytes as an OFDM frame: sync words, a header symbol, and the bytes with their CRC-32.

	crc32_bb → header and payload → tagged_stream_mux → ofdm_carrier_allocator_cvc → fft_vcc → ofdm_cyclic_prefixer

As in stock, the header has 12 bits for the length, so a receiver can take packets of up to 4,091 bytes.`,
	Differs:  ownSeed,
	Variants: family.Only(kernel.U8, kernel.CF32),
	Params: slices.Concat(modemSizes, []family.Param{packetKey}, modemFormat,
		[]family.Param{{Name: "rolloff", Type: kernel.I32, Default: 0, Doc: "The length of the symbols' raised-cosine flanks."}}, modemOptions),
	Companions: modemCompanion("digital_ofdm_tx", "OFDM Transmitter", "length", map[string]string{}),
})

var _ = family.Register(family.Family{
	Stock: "digital.ofdm_rx",
	Doc: `Receives the frames of ofdm_tx, and gives the packets whose CRC-32 is right, with a length tag and their number.

It demodulates a header at every trigger of ofdm_sync_sc_cfb, all in one launch, and then all the payloads that those describe.`,
	Differs: "It also gets the packets that stock loses: those that begin before the last one has ended, if only by two samples, " +
		"those behind a false header, and those that are too long for stock's buffers. Under debug_log, its files of " +
		"headers have one for every trigger, and it prints no tags. " + ownSeed,
	Variants: family.Only(kernel.CF32, kernel.U8),
	Params: slices.Concat(modemSizes, []family.Param{
		{Name: "frame_length_tag_key", Type: family.Text, Default: "frame_length", Doc: "The key of the length tags inside the receiver."},
		packetKey,
		{Name: "packet_num_tag_key", Type: family.Text, Default: "packet_num", Doc: "The key of the tags that give each packet's number."},
	}, modemFormat, modemOptions),
	Companions: modemCompanion("digital_ofdm_rx", "OFDM Receiver", `"length"`,
		map[string]string{"frame_length_tag_key": "'frame_' + ${packet_len_key}", "packet_num_tag_key": "'packet_num'"}),
})
