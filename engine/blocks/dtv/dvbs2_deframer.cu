// Packs a part of a packet. The detail is how many of its bytes come before that. The first becomes the sync byte again.
DEVICE void dvbs2_deframer(PACKET) { EACH_OUTPUT(i) PUT(i, i + DETAILS[0] == 0 ? SYNC : byte_at(s, checked, packet, i)); }

// kernel: byte_at
DEVICE u8 byte_at(PACKET, int at) {
  u32 packed = 0;
  UNROLL for (int bit = 0; bit < 8; bit++) packed |= (u32)(GET(8 * at + bit) & 1) << (7 - bit);
  return (u8)packed;
}

// kernel: survey_bbframe
// The packets' first bytes cut a frame's data into pieces, of which the first and the last belong to packets of other frames too.
// Gives the header, and then two bytes for each piece: the CRC-8 of its bytes, and the byte after it.
DEVICE void survey_bbframe(PACKET, GLOBAL const u8 *crc_steps) {
  LOCAL u8 *header = WORKSPACE(u8), *data = header + HEADER;
  EACH(i, packet->length / 8) header[i] = byte_at(s, checked, packet, i);
  BARRIER;
  const int length = MIN((header[4] << 8 | header[5]) / 8, packet->length / 8 - HEADER), first = (header[7] << 8 | header[8]) / 8;
  EACH(i, HEADER) PUT(i, header[i]);
  EACH(piece, (packet->count - HEADER) / 2) {
    const int end = first + piece * PACKET_BYTES;
    u8 crc = 0;
    for (int at = piece > 0 ? end - PACKET_BYTES + 1 : 0; at < MIN(end, length); at++) crc = crc_steps[crc ^ data[at]];
    PUT(HEADER + 2 * piece, crc);
    PUT(HEADER + 2 * piece + 1, end < length ? data[end] : 0);
  }
}
