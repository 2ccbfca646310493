// Gives 1 where the correlation's power passes the level and does not rise further. A dynamic level is compared with
// the mean of two neighbours, which may pass it only on the item before the peak: that gives 2.
DEVICE u8 corr_peak(INPUTS, i64 n, bool absolute) {
  const f32 power = cnorm(X0(n)), after = cnorm(X0(n + 1)), level = X1(n);
  if (power < after) return 0;
  if (absolute) return power > level;
  const f32 before = cnorm(X0(n - 1));
  return power + after > 2 * level ? 1 : before < power && before + power > 2 * level ? 2 : 0;
}
