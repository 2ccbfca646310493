// kernel: count_errors
DEVICE void count_errors(PACKET) {
  const i64 other = FIRST(1);
  u32 errors = 0;
  EACH(i, packet->length) {
    u8 wrong = GET(i) ^ INPUT1(other + i);
    wrong -= wrong >> 1 & 0x55;
    wrong = (wrong & 0x33) + (wrong >> 2 & 0x33);
    errors += (wrong + (wrong >> 4)) & 0x0f;
  }
  packet->shared[lane] = errors;
  BARRIER;
  if (lane != 0) return;
  for (int i = 1; i < LANES; i++) errors += packet->shared[i];
  PUT(0, (i32)errors);
}

// kernel: given_float
DEVICE void given_float(PACKET) {
  const union {
    u32 bits;
    f32 number;
  } given = {(u32)DETAILS[0]};
  EACH_OUTPUT(i) PUT(i, given.number);
}
