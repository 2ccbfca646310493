// kernel: shift
DEVICE Out shift(INPUTS, i64 n, int port, i64 by) {
  i64 i = n + by;
  return X(port, i);
}

// kernel: frames
DEVICE Out frames(INPUTS, u64 n, u64 width, i64 origin, i64 stride) {
  i64 i = origin + (i64)(n / width) * stride + (i64)(n % width);
  return X0(i);
}
