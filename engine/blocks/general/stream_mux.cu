// A round takes one segment from each input. starts has the segments' offsets in it. The run begins at offset `phase`.
DEVICE Out stream_mux(INPUTS, u64 n, u64 width, int ways, u64 round, u64 phase, GLOBAL const i64 *starts) {
  u64 item = n / width + phase;
  i64 place = item % round;
  int port = 0;
  for (int left = ways; left > 1; left -= left / 2) port += starts[port + left / 2] <= place ? left / 2 : 0;
  i64 start = starts[port], length = starts[port + 1] - start, missed = MIN(MAX((i64)phase - start, 0), length);
  i64 i = (item / round * length + place - start - missed) * width + n % width;
  return X(port, i);
}
