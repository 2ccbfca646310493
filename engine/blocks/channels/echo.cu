// The input as path n % paths delays it.
DEVICE cf32 echo(INPUTS, u64 n, u64 paths, int depth, GLOBAL const f32 *taps) {
  i64 newest = n / paths;
  taps += n % paths * depth;
  cf32 sum = cf(0, 0);
  for (int k = 0; k < depth; k++) sum = mac_cf32_f32(sum, X0(newest - k), taps[k]);
  return sum;
}
