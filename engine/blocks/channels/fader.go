package channels

import (
	"math"
	"math/rand/v2"

	"gocuda/engine/kernel"
)

// fader is the gains of some paths from one change of tuning to the next. Each is a function of the time, so no sample
// depends on another.
type fader struct {
	scene      scene
	sightAngle float64
	sweep      *sweep
	table      kernel.Arg
	sight      kernel.Oscillator
	// time is where the sweep has come to, in samples.
	time int64
}

// newFader returns one that stands still, with the angles and the phases of a seed.
func newFader(paths, rays, seed int64) fader {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	f := fader{scene: scene{paths: int(paths), rays: int(rays), dither: random.Float64()}}
	f.sightAngle, f.sight.Phase = f.scene.sightAngle(random.Float64()), kernel.Angle(random.Uint64())
	f.sweep = newSweep(f.scene, 0, 0)
	// Steps of the golden ratio keep neighbouring seeds far apart, as for the antennas of one receiver.
	f.time = f.sweep.time(math.Mod(float64(uint32(seed))*math.Phi+0.5, 1))
	for i := range f.scene.sinusoids() {
		f.sweep.align(i, f.time, kernel.Angle(random.Uint64()))
	}
	return f
}

// retuned returns a fader that goes on from where this one has come to, in the direction of the step.
func (f fader) retuned(doppler, step float64) fader {
	place := f.sweep.place(f.time)
	if place = min(place, 2-place); step < 0 {
		place = 2 - place
	}
	next := f
	next.sweep = newSweep(f.scene, doppler, step)
	next.time = next.sweep.time(place)
	for i := range f.scene.sinusoids() {
		next.sweep.align(i, next.time, f.sweep.phase(i, f.time))
	}
	next.table = next.sweep.table()
	next.sight.Step = kernel.Turns(doppler * math.Cos(f.sightAngle))
	next.sight.Phase += f.sight.At(f.time) - next.sight.At(next.time)
	return next
}
