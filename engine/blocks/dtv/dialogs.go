package dtv

import (
	"strings"

	"gocuda/engine/family"
)

// label returns what Companion shows for a member of an enumeration: "1/2" for C1_2.
func label(member string) string {
	if name, found := map[string]string{
		"STANDARD_DVBS2": "DVB-S2", "STANDARD_DVBT2": "DVB-T2", normal: "Normal", medium: "Medium", short: "Short",
		"PILOTS_OFF": "Off", "PILOTS_ON": "On", "INTERPOLATION_OFF": "Off", "INTERPOLATION_ON": "On",
	}[member]; found {
		return name
	}
	if name, found := strings.CutPrefix(member, "MOD_"); found {
		return strings.ReplaceAll(strings.Replace(name, "_SF2", " SF2", 1), "_", "+")
	}
	fraction := strings.Replace(strings.TrimPrefix(member, "C"), "_", "/", 1)
	return strings.NewReplacer("_MEDIUM", "", "_VLSNR", " VL-SNR", "_", " ").Replace(fraction)
}

// menu returns a field whose options are members of an enumeration, as in stock's dialogs. It is shown if shown is
// empty, or a true expression.
func menu(id, title, members, shown string) family.Field {
	field := family.Field{ID: id, Label: title, Type: "enum", Options: strings.Fields(members)}
	for _, member := range field.Options {
		field.Labels = append(field.Labels, label(member))
	}
	if shown != "" {
		field.Hide = "${'none' if " + shown + " else 'all'}"
	}
	return field
}

// choices amends a parameter's field in a block that stock does not have, to offer only some members. The first is the default.
func choices(p family.Param, title, members string) family.Field {
	field := menu("", title, members, "")
	for i, member := range field.Options {
		field.Options[i] = "dtv." + member
	}
	field.For, field.Type, field.Default = p.Name, "", field.Options[0]
	return field
}

// The rates of DVB-S2, and those that stock's menus offer for each size of frame.
const (
	s2ShortRates  = "C1_4 C1_3 C2_5 C1_2 C3_5 C2_3 C3_4 C4_5 C5_6 C8_9"
	s2NormalRates = s2ShortRates + " C9_10"
	normalRates   = s2NormalRates + ` C2_9_VLSNR C13_45 C9_20 C90_180 C96_180 C11_20 C100_180 C104_180 C26_45 C18_30 C28_45 C23_36
		C116_180 C20_30 C124_180 C25_36 C128_180 C13_18 C132_180 C22_30 C135_180 C140_180 C7_9 C154_180`
	mediumRates = "C1_5_MEDIUM C11_45_MEDIUM C1_3_MEDIUM"
	shortRates  = s2ShortRates + ` C11_45 C4_15 C14_45 C7_15 C8_15 C26_45 C32_45 C1_5_VLSNR_SF2 C11_45_VLSNR_SF2 C1_5_VLSNR
		C4_15_VLSNR C1_3_VLSNR`
)

// s2FrameFields are the fields for framesize and rate in a block that stock does not have.
func s2FrameFields() []family.Field {
	return []family.Field{choices(framesizeParam, "FECFRAME size", normal+" "+short), choices(rateParam, "Code rate", s2NormalRates)}
}

// coderDialog returns the Companion block of a coder that DVB-S2 and DVB-T2 share. Stock has a menu of sizes for each
// standard, and one of rates for each of their sizes.
func coderDialog(id, title string) family.Companion {
	const (
		t2, s2   = "str(standard) == 'STANDARD_DVBT2'", "str(standard) == 'STANDARD_DVBS2'"
		t2Normal = t2 + " and str(framesize1) == '" + normal + "'"
		t2Short  = t2 + " and str(framesize1) == '" + short + "'"
		s2Normal = s2 + " and str(framesize2) == '" + normal + "'"
		s2Medium = s2 + " and str(framesize2) == '" + medium + "'"
		s2Short  = s2 + " and str(framesize2) == '" + short + "'"
	)
	return family.Companion{
		ID: id, Label: title, Category: family.DVB,
		Fields: []family.Field{
			menu("standard", "Standard", "STANDARD_DVBS2 STANDARD_DVBT2", ""),
			menu("framesize1", "FECFRAME size", normal+" "+short, t2),
			menu("framesize2", "FECFRAME size", normal+" "+medium+" "+short, s2),
			menu("rate1", "Code rate", "C1_2 C3_5 C2_3 C3_4 C4_5 C5_6", t2Normal),
			menu("rate2", "Code rate", "C1_3 C2_5 C1_2 C3_5 C2_3 C3_4 C4_5 C5_6", t2Short),
			menu("rate3", "Code rate", normalRates, s2Normal),
			menu("rate4", "Code rate", mediumRates, s2Medium),
			menu("rate5", "Code rate", shortRates, s2Short),
		},
		Args: map[string]string{
			"standard":  "dtv.${standard}",
			"framesize": "dtv.${framesize1 if " + t2 + " else framesize2}",
			"rate": "dtv.${rate1 if " + t2Normal + " else rate2 if " + t2Short + " else rate3 if " + s2Normal +
				" else rate4 if " + s2Medium + " else rate5}",
		},
	}
}

// modcodDialog returns the Companion block of a twin that has only DVB-S2. Its menus lack stock's other options, so a
// flowgraph that uses one keeps stock's block when it is converted. So does one that gives a constellation a rate which
// DVB-S2 does not, if it is one of those whose rate matters.
func modcodDialog(id, title, rateMatters string, more ...family.Field) []family.Companion {
	const (
		isNormal = "str(framesize) == '" + normal + "'"
		rate     = "rate1 if " + isNormal + " else rate3"
	)
	c := family.Companion{
		ID: id, Label: title, Category: family.DVBS2,
		Fields: []family.Field{
			menu("framesize", "FECFRAME size", normal+" "+short, ""),
			menu("rate1", "Code rate", s2NormalRates, isNormal),
			menu("rate2", "Code rate", mediumRates, "False"),
			menu("rate3", "Code rate", s2ShortRates, "not "+isNormal),
			menu("constellation", "Constellation", s2Constellations, ""),
		},
		Args: map[string]string{
			"framesize": "dtv.${framesize}", "rate": "dtv.${" + rate + "}", "constellation": "dtv.${constellation}",
		},
	}
	for _, name := range strings.Fields(rateMatters) {
		if has := modulations[name].rates; has != s2NormalRates {
			quoted := "'" + strings.Join(strings.Fields(has), "', '") + "'"
			c.Asserts = append(c.Asserts, "${str(constellation) != '"+name+"' or str("+rate+") in ("+quoted+")}")
		}
	}
	for _, field := range more {
		if c.Fields = append(c.Fields, field); field.For == "" {
			c.Args[field.ID] = "dtv.${" + field.ID + "}"
		}
	}
	return []family.Companion{c}
}
