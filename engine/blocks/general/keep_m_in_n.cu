// The first `wrapped` items that are kept of a group are its first, and the others lie `gap` further on.
DEVICE Out keep_m_in_n(INPUTS, u64 n, u64 width, u64 at, i64 origin, u64 kept, u64 group, u64 wrapped, u64 gap) {
  u64 item = n / width - at, place = item % kept;
  i64 i = (origin + item / kept * group + place + (place < wrapped ? 0 : gap)) * width + n % width;
  return X0(i);
}
