// In silence the mean power underflows a float long before its root does, so a faint mean is scaled up first.
DEVICE f32 rms(f32 power, f64 *mean, const f64 *taps) {
  bool faint = one_pole(power, mean, taps) < 0x1p-100f;
  return sqrtf((f32)(*mean * (faint ? 0x1p200 : 1))) * (faint ? 0x1p-100f : 1);
}
