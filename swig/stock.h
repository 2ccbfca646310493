// Facts that the installed GNU Radio shows to C++ alone.
#pragma once

#include <gnuradio/digital/adaptive_algorithm_cma.h>
#include <gnuradio/filter/mmse_interp_differentiator_ff.h>

#include <cmath>
#include <vector>

namespace gocuda {

// The table of slopes, laid out as the interpolator's is. Its header is not installed, so impulses measure it.
inline std::vector<float> differentiator_taps() {
  const gr::filter::mmse_interp_differentiator_ff differentiator;
  const unsigned steps = differentiator.nsteps(), depth = differentiator.ntaps();
  std::vector<float> taps;
  for (unsigned step = 0; step <= steps; step++) {
    for (unsigned age = 0; age < depth; age++) {
      // Its filters read from the aligned address before their input.
      alignas(64) float impulse[16] = {};
      impulse[depth - 1 - age] = 1;
      taps.push_back(differentiator.differentiate(impulse, static_cast<float>(step) / steps));
    }
  }
  return taps;
}

// The arguments that an adaptive algorithm was made with.
struct Algorithm : gr::digital::adaptive_algorithm {
  static gr::digital::constellation_sptr constellation(const adaptive_algorithm &made) { return made.*&Algorithm::d_constellation; }

  static int kind(const adaptive_algorithm &made) { return static_cast<int>(made.*&Algorithm::d_algorithm_type); }

  // An input and an error of 1 move a tap by this much. CMA's error has the other sign.
  static float step_size(adaptive_algorithm &made) {
    gr_complex tap = 0, one = 1;
    made.update_taps(&tap, &one, one, one, 1);
    return is_cma(made) ? -tap.real() : tap.real();
  }

  // CMA's error on a tiny output is minus that times this.
  static float modulus(const adaptive_algorithm &made) {
    const float tiny = 0x1p-60f;
    return is_cma(made) ? -made.error_tr(tiny, 0).real() / tiny : 0;
  }

  static bool is_cma(const adaptive_algorithm &made) {
    return made.*&Algorithm::d_algorithm_type == gr::digital::adaptive_algorithm_t::CMA;
  }
};

}  // namespace gocuda
