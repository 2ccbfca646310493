// cos(phase) + j sin(phase), for a phase within a few turns. NaN gives NaN.
DEVICE cf32 phasor(f32 phase) {
  // Adding this much leaves the nearest quarter turn in the low bits.
  union { f32 value; u32 bits; } rounded = {phase * (2 / PI) + 12582912.0f};
  f32 quarters = rounded.value - 12582912.0f;
  f32 rest = phase - quarters * 1.5703125f - quarters * 4.83826795e-4f;
  return cis_near_axis(rounded.bits, rest * (2 / PI));
}
