// kernel: look_up
// The entry after the last is zero, and stands for all that the table lacks.
DEVICE Out look_up(In x, int part, GLOBAL const Out *table, u64 entries, u64 parts) {
  u64 i = (u64)(u32)x * parts + part;
  return table[MIN(i, entries)];
}
