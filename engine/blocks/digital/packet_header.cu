// The packet's details are the header's three fields. Zeros follow them.
DEVICE void packet_header(PACKET, int bits, u8 mask, GLOBAL const u8 *scrambling) {
  const int number = CEIL_DIV(LENGTH_BITS, bits), crc = number + CEIL_DIV(NUMBER_BITS, bits), end = crc + CEIL_DIV(CRC_BITS, bits);
  EACH_OUTPUT(i) {
    const int field = (i >= number) + (i >= crc), first = i >= crc ? crc : i >= number ? number : 0;
    PUT(i, (u8)((i < end ? DETAILS[field] >> (i - first) * bits & mask : 0) ^ scrambling[i]));
  }
}
