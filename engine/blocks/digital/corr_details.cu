// A row is the power before, at and after a peak, the parts of its correlation, the largest power in its word, and
// what corr_peak gave. Only the rows of peaks are computed.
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
