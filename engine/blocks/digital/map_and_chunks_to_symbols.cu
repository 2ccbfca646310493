// kernel: look_up. An index beyond the table reads the zero that is appended to it.
DEVICE Out look_up(In x, int part, GLOBAL const Out *table, u64 entries, u64 parts) {
  u64 i = (u64)(u32)x * parts + part;
  return table[MIN(i, entries)];
}
