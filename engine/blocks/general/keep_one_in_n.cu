DEVICE Out keep_one_in_n(INPUTS, u64 n, u64 width, i64 origin, i64 stride) {
  i64 i = origin + (i64)(n / width) * stride + (i64)(n % width);
  return X0(i);
}
