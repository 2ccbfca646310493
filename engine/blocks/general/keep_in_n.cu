// kernel: keep_m_in_n
// Of the items kept from a group, the first `wrapped` come from its start, and the others from `gap` items further on.
DEVICE Out keep_m_in_n(INPUTS, u64 n, u64 width, u64 at, i64 origin, u64 kept, u64 group, u64 wrapped, u64 gap) {
  u64 item = n / width - at, place = item % kept;
  i64 i = (origin + item / kept * group + place + (place < wrapped ? 0 : gap)) * width + n % width;
  return X0(i);
}
