// The bound may have been lowered since the group began.
DEVICE cf32 agc3_output(INPUTS, i64 n, u64 group, f32 most) {
  f32 gain = X1((i64)(n / group));
  return cscale(X0(n), gain > most ? most : gain);
}
