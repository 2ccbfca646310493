// kernel: register_at. The register's state at item n · SPACING. Leap j is the transition matrix for 2^j items.
DEVICE u64 register_at(i64 n, GLOBAL const u64 *leaps, u64 settled, i64 origin) {
  u64 state = settled;
  for (i64 items = PLACE(n * SPACING) - SETTLING; items > 0; items /= 2, leaps += WIDTH) {
    if (items % 2 == 0) continue;
    u64 moved = 0;
    for (int bit = 0; bit < WIDTH; bit++) moved ^= leaps[bit] & -(state >> bit & 1);
    state = moved;
  }
  return state;
}

// kernel: scramble
#define scrambled_u8(x, bits) (x ^ bits)
#define scrambled_i16(x, bit) (bit ? -x : x)
#define scrambled_i32(x, bit) (bit ? (i32)-(u32)x : x)
#define scrambled_f32(x, bit) (bit ? -x : x)
#define scrambled_cf32(x, bit) cf(bit ? -x.re : x.re, bit ? -x.im : x.im)

DEVICE Out scramble(In x, u8 bits) { return typed(scrambled, In)(x, bits); }

// kernel: register_bits
DEVICE u32 odd_ones(u64 word) {
  u32 folded = (u32)word ^ (WIDTH > 32 ? (u32)(word >> 32) : 0);
  folded ^= folded >> 1, folded ^= folded >> 2;
  return (folded & 0x11111111) * 0x11111111 >> 28 & 1;
}

// The output bits for the item at a place after the reset, from the state `gap` items before it, or from the settled state if
// that is nearer. Row j masks the state bits whose parity is output j.
DEVICE u8 register_bits(i64 place, i64 gap, u64 state, GLOBAL const u64 *head, GLOBAL const u64 *rows) {
  if (place < SETTLING) return (u8)head[place];
  rows += MIN(place - SETTLING, gap) * STEPS;
  u32 bits = 0;
  UNROLL for (int k = 0; k < STEPS; k++) bits |= odd_ones(rows[k] & state) << k;
  return (u8)bits;
}

// kernel: sequence_at
DEVICE u8 sequence_at(INPUTS, u64 n, GLOBAL const u64 *head, GLOBAL const u64 *rows, u64 settled, i64 origin) {
  const i64 place = PLACE((i64)n), gap = n % SPACING;
  return register_bits(place, gap, place - SETTLING < gap ? settled : X0((i64)(n / SPACING)), head, rows);
}

// kernel: scramble_packet. The packet's detail is how many items have passed since the reset.
DEVICE void scramble_packet(PACKET, GLOBAL const u64 *head, GLOBAL const u64 *rows, GLOBAL const u64 *leaps, u64 settled) {
  for (int lo = packet->lo; lo < packet->hi; lo += SPACING) {
    const i64 place = DETAILS[0] + lo;
    const u64 state = register_at(0, leaps, settled, -place);
    EACH(i, MIN(SPACING, packet->hi - lo)) PUT(lo + i, scramble(GET(lo + i), register_bits(place + i, i, state, head, rows)));
  }
}
