DEVICE Out vector_source(u64 n, u64 first, u64 length, GLOBAL const Out *data) {
  u64 i = n + first;
  return data[i < length ? i : i % length];
}
