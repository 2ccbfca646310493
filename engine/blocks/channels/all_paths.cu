DEVICE cf32 all_paths(INPUTS, i64 n, int paths) {
  cf32 sum = cf(0, 0);
  for (int path = 0; path < paths; path++) sum = add_cf32(sum, X0(n * paths + path));
  return sum;
}
