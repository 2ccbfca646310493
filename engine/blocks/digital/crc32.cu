// The CRC-32 of Ethernet. Its register holds a polynomial with x⁰ in the highest bit. Unless the data is PACKED, each item
// is one bit, and the lowest of a byte comes first.
#define POLYNOMIAL 0xedb88320u
#define CRC_ITEMS (PACKED ? 4 : 32)
// A lane takes so many bytes at least, since moving its part of the result into place costs as much.
#define LEAST_RUN 32

DEVICE u32 times(u32 a, u32 b) {
  u32 product = 0;
  for (; a != 0; a <<= 1, b = b >> 1 ^ (b & 1 ? POLYNOMIAL : 0)) product ^= a >> 31 ? b : 0;
  return product;
}

DEVICE u8 data_byte(PACKET, int at, int length) {
  if (PACKED) return GET(at);
  u32 joined = 0;
  for (int bit = 0; bit < 8 && 8 * at + bit < length; bit++) joined |= (u32)GET(8 * at + bit) << bit;
  return (u8)joined;
}

// The CRC of the packet's first items. It is linear, so each lane takes a run of the bytes, and multiplies its remainder by
// x⁸ for each byte that follows. `steps` has the remainder of each byte, and `powers` has x^(8·2^j).
DEVICE u32 crc_of(PACKET, int length, GLOBAL const i32 *steps, GLOBAL const i32 *powers) {
  const int bytes = PACKED ? length : CEIL_DIV(length, 8), run = MAX(CEIL_DIV(bytes, LANES), LEAST_RUN);
  const int end = MIN((lane + 1) * run, bytes);
  u32 part = lane == 0 ? 0xffffffffu : 0, crc = 0xffffffffu;
  for (int at = lane * run; at < end; at++) part = part >> 8 ^ (u32)steps[(part ^ data_byte(s, checked, packet, at, length)) & 0xff];
  for (int after = bytes - end, j = 0; after > 0; after /= 2, j++) part = after % 2 ? times((u32)powers[j], part) : part;
  packet->shared[lane] = part;
  BARRIER;
  for (int other = 0; other < CEIL_DIV(bytes, run); other++) crc ^= packet->shared[other];
  return crc;
}

DEVICE u8 crc_item(u32 crc, int i) { return (u8)(PACKED ? crc >> 8 * i : crc >> i & 1); }

// kernel: append_crc32
DEVICE void append_crc32(PACKET, GLOBAL const i32 *steps, GLOBAL const i32 *powers) {
  const u32 crc = crc_of(s, checked, packet, packet->length, steps, powers);
  EACH(i, packet->length) PUT(i, GET(i));
  EACH(i, CRC_ITEMS) PUT(packet->length + i, crc_item(crc, i));
}

// kernel: check_crc32
DEVICE void check_crc32(PACKET, GLOBAL const i32 *steps, GLOBAL const i32 *powers) {
  const int length = packet->length - CRC_ITEMS;
  const u32 crc = crc_of(s, checked, packet, length, steps, powers);
  bool good = true;
  for (int i = 0; i < CRC_ITEMS; i++) good &= GET(length + i) == crc_item(crc, i);
  EACH(i, 1) PUT(i, (u8)good);
}
