// What is not finite counts as silence, or it would stay in the peaks for ever.
DEVICE f32 bin_power(cf32 x) {
  f32 power = cnorm(x);
  return power <= LARGEST_FLOAT ? power : 0;
}
