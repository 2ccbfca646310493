DEVICE Out shift(INPUTS, i64 n, int port, i64 by) {
  i64 i = n + by;
  return X(port, i);
}
