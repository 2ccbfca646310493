package channels

import (
	"math"

	"gocuda/engine/kernel"
)

const (
	// mostLegs bounds the legs of one way, and mostEntries those times the sinusoids.
	mostLegs, mostEntries = 64, 1 << 15
	// longestSpan keeps every time in a lap exact as a float64.
	longestSpan = 1 << 40
)

// scene is the angles from which waves arrive.
//
// Half a turn is cut into one sector for each ray. The real part of a gain has a ray at the same point of each sector,
// which gives it the autocorrelation J0, and the imaginary part has its rays half a sector further on. Angles α and π − α
// make the same sinusoid, so two rays would meet, and be correlated, with that point at a multiple of a quarter sector.
// It therefore stays between 1/16 and 3/16, and the paths share that range out.
type scene struct {
	paths, rays int
	// dither, from 0 to 1, moves all angles by up to a leg, so that no two seeds have the same.
	dither float64
}

// sinusoids counts those of all paths: for each, the real part's and then the imaginary part's.
func (s scene) sinusoids() int { return 2 * s.paths * s.rays }

// angle returns that of a sinusoid which is so far across its range, from 0 to 1.
func (s scene) angle(sinusoid int, across float64) float64 {
	path, part, sector := sinusoid/(2*s.rays), sinusoid/s.rays%2, sinusoid%s.rays
	point := 1.0/16 + (float64(path)+across)/float64(8*s.paths)
	return (float64(sector) + float64(part)/2 + point) * math.Pi / float64(s.rays)
}

// sightAngle turns a number from 0 to 1 into an angle near an odd quarter of a sector, where no ray comes.
func (s scene) sightAngle(draw float64) float64 {
	half, rest := math.Modf(draw * float64(2*s.rays))
	return (half/2 + 0.25 + (rest-0.5)/16) * math.Pi / float64(s.rays)
}

// sweep is a lap in which each angle of arrival crosses its range, and comes back. It is cut into legs of one span, in
// each of which every sinusoid has one Doppler shift.
type sweep struct {
	span int64
	// legs holds each sinusoid's oscillator, counted from the leg's start, and laps what a whole lap adds to its phase.
	legs [][]kernel.Oscillator
	laps []kernel.Angle
}

func newSweep(scene scene, doppler, step float64) *sweep {
	way := max(min(mostLegs, mostEntries/scene.sinusoids()), 1)
	s := &sweep{
		span: int64(min(max(math.Round(4*math.Pi/math.Abs(step)/float64(way)), 1), longestSpan)),
		laps: make([]kernel.Angle, scene.sinusoids()),
	}
	for leg := range 2 * way {
		across := (float64(min(leg, 2*way-1-leg)) + scene.dither) / float64(way)
		row := make([]kernel.Oscillator, len(s.laps))
		for i := range row {
			row[i] = kernel.Oscillator{Phase: s.laps[i], Step: kernel.Turns(doppler * math.Cos(scene.angle(i, across)))}
			s.laps[i] = row[i].At(s.span)
		}
		s.legs = append(s.legs, row)
	}
	for i := range s.laps {
		s.laps[i] &^= math.MaxUint32 // The kernel has only the upper half.
	}
	return s
}

func (s *sweep) lap() int64 { return s.span * int64(len(s.legs)) }

// time and place convert between samples and places in the lap: from 0 to 1 on the way out, and on to 2 on the way back.
func (s *sweep) time(place float64) int64 { return int64(math.Round(place / 2 * float64(s.lap()))) }
func (s *sweep) place(time int64) float64 { return 2 * float64(time%s.lap()) / float64(s.lap()) }

// phase returns a sinusoid's at a time.
func (s *sweep) phase(sinusoid int, time int64) kernel.Angle {
	return kernel.Angle(time/s.lap())*s.laps[sinusoid] + s.legs[time%s.lap()/s.span][sinusoid].At(time%s.span)
}

// align turns a sinusoid, so that it has a phase at a time.
func (s *sweep) align(sinusoid int, time int64, phase kernel.Angle) {
	turn := phase - s.phase(sinusoid, time)
	for _, row := range s.legs {
		row[sinusoid].Phase += turn
	}
}

// table passes the legs to the kernel.
func (s *sweep) table() kernel.Arg {
	var words []kernel.Angle
	for _, row := range s.legs {
		for i, ray := range row {
			words = append(words, ray.Step, s.laps[i]|ray.Phase>>32)
		}
	}
	return kernel.Words("legs", words)
}
