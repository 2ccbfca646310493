DEVICE Out delay(INPUTS, i64 n, i64 by, i64 first) {
  i64 i = n - by;
  return i < first ? typed(zero, Out)() : X0(i);
}
