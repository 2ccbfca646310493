package filter

import "gocuda/engine/family"

// settableDecimation is that of a filter whose inherited set_decimation takes effect.
var settableDecimation = func() family.Param {
	p := decimation
	p.Set = family.Decimator.Setter
	return p
}()

// stretch is the part of a run that has one decimation, from output at and input origin on.
type stretch struct {
	at, origin, decimation int64
	before                 *stretch
}

// needs returns the inputs for so many outputs. It knows the earlier stretches too, since the engine may have decided
// outputs of theirs which it has yet to give.
func (s *stretch) needs(_ int, outputs int64) int64 {
	for outputs < s.at {
		s = s.before
	}
	return s.origin + (outputs-s.at)*s.decimation
}

// decimate sets the pace by the parameter decimation. It returns the advance by which output n lies at input
// n · decimation + advance, which is 0 until the decimation changes in mid-stream.
func decimate(b *family.Builder) (advance int64) {
	by := b.Int("decimation")
	now := family.Carry(b, "stretch", func(last *stretch) *stretch {
		switch {
		case b.Start.Ticks == 0:
			return &stretch{decimation: by}
		case last.decimation != by:
			return &stretch{b.Start.Ticks, last.needs(0, b.Start.Ticks), by, last}
		}
		return last
	})
	pace := family.Ratio(by, 1)
	pace.Required = now.needs
	b.Rate = pace
	return now.origin - now.at*by
}
