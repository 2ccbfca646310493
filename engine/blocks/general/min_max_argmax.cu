// kernel: best_rank
// A number that sorts as the sample does. NaN comes lowest, and -0 is 0.
DEVICE u32 order(In x) {
#if INTEGER
  return (u32)(i32)x ^ 0x80000000u;
#else
  union { f32 value; u32 bits; } number = {x + 0.0f};
  return x != x ? 0 : number.bits >> 31 ? ~number.bits : number.bits | 0x80000000u;
#endif
}

// A rank has the sample's order in its upper half, and its complemented index in the lower, so that the first of equals
// wins.
DEVICE u64 best_rank(INPUTS, i64 n, u64 vlen, int ports) {
  u64 best = 0;
  for (int port = 0; port < ports; port++) {
    u64 rank = (u64)order(X(port, n)) << 32 | (u32) ~((u64)n % vlen * ports + port);
    best = MAX(best, rank);
  }
  return best;
}

// kernel: extreme. NaN loses to every number, so that the order of the comparisons does not matter.
DEVICE In extreme(In a, In b) {
  bool beaten = b BEATS a;
#if !INTEGER
  beaten |= a != a;
#endif
  return beaten ? b : a;
}

// kernel: place_of_rank
DEVICE i16 place_of_rank(u64 rank, u32 ports, int output) { return (i16)(output ? ~(u32)rank % ports : ~(u32)rank / ports); }
