// Outputs the mean as it was before this sample.
DEVICE f32 probe_avg_mag_sqrd(f32 power, f64 *mean, const f64 *taps) {
  const f32 before = (f32)*mean;
  one_pole(power, mean, taps);
  return before;
}
