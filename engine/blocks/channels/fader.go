package channels

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/mathext/prng"

	"gocuda/engine/kernel"
)

// fader is the gains of some paths from one change of tuning to the next. Each is a function of the time since then,
// so no sample depends on another.
type fader struct {
	// scattered counts the rays of a path. One more follows them, which is the line of sight.
	scattered  int
	sightAngle float64
	paths      []path
	sweep      *sweep
	elapsed    int64
}

// path is as it was at the change.
type path struct {
	// place is the point in the sweep, from 0 to 1 on the way out, and on to 2 on the way back.
	place float64
	// phases are those of each ray's real and imaginary part.
	phases [][2]kernel.Angle
}

// newFader draws from each path's seed the numbers that stock draws.
func newFader(scattered int, paths, seed int64) fader {
	f := fader{scattered: scattered}
	for p := range paths {
		twister := prng.NewMT19937()
		twister.Seed(uint64(uint32(seed + p)))
		uniform := func() float64 {
			low := twister.Uint32()
			return (float64(twister.Uint32()) + float64(low)*0x1p-32) * 0x1p-32
		}
		angle := func() kernel.Angle { return kernel.Turns(uniform() - 0.5) }
		place, sightAngle := uniform(), angle()
		if p == 0 {
			f.sightAngle = sightAngle.Radians()
		}
		phases, direct := make([][2]kernel.Angle, scattered+1), angle()
		phases[scattered] = [2]kernel.Angle{direct, direct}
		angle()
		for ray := range scattered {
			phases[ray] = [2]kernel.Angle{angle(), angle()}
		}
		f.paths = append(f.paths, path{place, phases})
	}
	return f
}

// retuned returns a fader that goes on from where this one has come to, in the direction of the step.
func (f fader) retuned(doppler, step float64) fader {
	next := fader{scattered: f.scattered, sightAngle: f.sightAngle, sweep: newSweep(f.scattered, f.sightAngle, doppler, step)}
	for _, p := range f.paths {
		if f.sweep != nil {
			p = f.advanced(p)
		}
		if p.place = min(p.place, 2-p.place); step < 0 {
			p.place = 2 - p.place
		}
		next.paths = append(next.paths, p)
	}
	return next
}

func (f fader) advanced(p path) path {
	start := f.sweep.time(p.place)
	now := path{place: f.sweep.place(start + f.elapsed)}
	for ray, phases := range p.phases {
		turned := f.sweep.phase(ray, start+f.elapsed) - f.sweep.phase(ray, start)
		now.phases = append(now.phases, [2]kernel.Angle{phases[0] + turned, phases[1] + turned})
	}
	return now
}

// starts passes each path's time in the sweep, at the change.
func (f fader) starts() kernel.Arg {
	var times []complex128
	for _, p := range f.paths {
		times = append(times, complex(float64(f.sweep.time(p.place)), 0))
	}
	return kernel.Table("starts", kernel.I64, times)
}

// weights passes, for each part of each ray of each path, its amplitude and its phase at time 0 of the sweep.
func (f fader) weights(riceFactor float64) kernel.Arg {
	var weights []complex128
	for _, p := range f.paths {
		for ray, phases := range p.phases {
			power := 1 / float64(f.scattered)
			if ray == f.scattered {
				power = riceFactor
			}
			for _, phase := range phases {
				phase -= f.sweep.phase(ray, f.sweep.time(p.place))
				weights = append(weights, cmplx.Rect(math.Sqrt(power/(1+riceFactor)), phase.Radians()))
			}
		}
		riceFactor = 0
	}
	return kernel.Table("weights", kernel.CF32, weights)
}
