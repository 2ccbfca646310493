typedef struct {
  f32 alpha, beta, min_freq, max_freq;
} Control;

// 2π as the sum of two floats.
#define TURN_HIGH 6.28318548f
#define TURN_LOW -1.74845553e-7f

// Removes whole turns from a phase beyond ±2π, and keeps its sign. A phase too large to hold a fraction gives 0.
DEVICE f32 wrapped(f32 phase) {
  if (!(fabsf(phase) >= TURN_HIGH)) return phase;
  f32 whole = floorf(fabsf(phase) / TURN_HIGH) * (phase < 0 ? -1 : 1);
  f32 rest = phase - whole * TURN_HIGH - whole * TURN_LOW;
  return fabsf(rest) < 2 * TURN_HIGH ? rest : 0;
}

// Called before each step. Before the first step of an epoch, it adds the nudges from advance_loop().
DEVICE Control control(State *state, bool first, f32 phase_nudge, f32 freq_nudge, f32 alpha, f32 beta, f32 min_freq, f32 max_freq) {
  if (first) state->phase = wrapped(state->phase + phase_nudge), state->freq += freq_nudge;
  Control loop = {alpha, beta, min_freq, max_freq};
  return loop;
}

DEVICE void advance(State *state, Control loop, f32 error) {
  f32 freq = state->freq + loop.beta * error;
  state->phase = wrapped(state->phase + freq + loop.alpha * error);
  state->freq = freq > loop.max_freq ? loop.max_freq : freq < loop.min_freq ? loop.min_freq : freq;
}

// kernel: phasor. cos(phase) + j sin(phase), for a phase within a few turns. NaN gives NaN.
DEVICE cf32 phasor(f32 phase) {
  // Adding this much leaves the nearest quarter turn in the low bits.
  union { f32 value; u32 bits; } rounded = {phase * (2 / PI) + 12582912.0f};
  f32 quarters = rounded.value - 12582912.0f;
  f32 rest = phase - quarters * 1.5703125f - quarters * 4.83826795e-4f;
  return cis_near_axis(rounded.bits, rest * (2 / PI));
}
