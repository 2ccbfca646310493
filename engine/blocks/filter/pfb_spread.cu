// Spreads each row of `ways` inputs over `size` bins. Sources count from 1, and a bin with none stays empty.
DEVICE cf32 pfb_spread(INPUTS, u64 n, u64 ways, u64 size, GLOBAL const i32 *sources) {
  int way = sources[n % size] - 1;
  return way < 0 ? zero_cf32() : X0((i64)(n / size * ways) + way);
}
