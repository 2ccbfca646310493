// Filters one column of the FFTs. With twox an FFT is twice as wide as a row of outputs, and rows alternate between its
// halves. `earlier` counts the rows of earlier runs, so that the alternation goes on across a restart.
DEVICE cf32 pfb_synthesizer(INPUTS, u64 n, int width, int size, i64 earlier, i64 horizon, i64 depth, GLOBAL const f32 *taps) {
  i64 row = n / width;
  int column = (int)(n % width), count = (int)MIN(depth, row - horizon + 1);
  i64 newest = row * size + column + ((row + earlier) & 1 ? 0 : size - width);
  cf32 sum = zero_cf32();
  for (int k = 0; k < count; k++) sum = mac_cf32_f32(sum, X0(newest - k * size), taps[k * width + column]);
  return sum;
}

// kernel: pfb_spread
// Spreads each row of `ways` inputs over `size` bins. Sources count from 1, and a bin with none stays empty.
DEVICE cf32 pfb_spread(INPUTS, u64 n, u64 ways, u64 size, GLOBAL const i32 *sources) {
  int way = sources[n % size] - 1;
  return way < 0 ? zero_cf32() : X0((i64)(n / size * ways) + way);
}
