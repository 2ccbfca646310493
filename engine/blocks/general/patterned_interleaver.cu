// For each place in the pattern, sources has its input, that input's items in a pattern, and which of those goes there.
DEVICE Out patterned_interleaver(INPUTS, u64 n, u64 width, u64 length, GLOBAL const i32 *sources) {
  u64 item = n / width;
  GLOBAL const i32 *source = sources + 3 * (item % length);
  int port = source[0];
  i64 i = (item / length * source[1] + source[2]) * width + n % width;
  return X(port, i);
}
