DEVICE Out repeat(INPUTS, u64 n, u64 width, u64 at, i64 origin, u64 times) {
  i64 i = (origin + (n / width - at) / times) * width + n % width;
  return X0(i);
}
