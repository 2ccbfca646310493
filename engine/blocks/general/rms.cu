// In silence the mean power falls below a float's range long before its root does, so a faint one is scaled up.
DEVICE f32 rms(f32 power, f64 *mean, const f64 *taps) {
  bool faint = one_pole(power, mean, taps) < 0x1p-100f;
  return sqrtf((f32)(*mean * (faint ? 0x1p200 : 1))) * (faint ? 0x1p-100f : 1);
}
