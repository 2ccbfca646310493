// kernel: corr_details. A row holds the power before, at and after a peak, the correlation's real and imaginary parts, the
// largest input power in the word, and corr_peak's result. Only the rows of peaks are computed.
DEVICE f32 corr_details(INPUTS, u64 element, u64 width, i64 length) {
  const i64 n = element / width;
  const int column = (int)(element % width);
  if (column < 3) return cnorm(X0(n + column - 1));
  if (column < 5) return column == 3 ? X0(n).re : X0(n).im;
  if (column == 6) return X1(n);
  f32 largest = 0;
  for (i64 i = n - length + 1; i <= n; i++) {
    const f32 power = cnorm(X2(i));
    largest = MAX(power, largest);
  }
  return largest;
}

// kernel: corr_level
DEVICE f32 corr_level(f32 sum, f32 factor, i64 terms) { return sum * factor / (int)terms; }

// kernel: corr_peak. 1 where the correlation's power exceeds the level and does not rise further. A dynamic level is
// compared with the mean of two neighbours; if only the pair that ends at the peak exceeds it, the result is 2.
DEVICE u8 corr_peak(INPUTS, i64 n, bool absolute) {
  const f32 power = cnorm(X0(n)), after = cnorm(X0(n + 1)), level = X1(n);
  if (power < after) return 0;
  if (absolute) return power > level;
  const f32 before = cnorm(X0(n - 1));
  return power + after > 2 * level ? 1 : before < power && before + power > 2 * level ? 2 : 0;
}
