// Leaves out the prefix of each symbol.
DEVICE void ofdm_demux(PACKET) {
  EACH_OUTPUT(i) PUT(i, GET(i + (int)((u32)i / SIZE + 1) * PREFIX));
}

// kernel: is_trigger
DEVICE f32 is_trigger(u8 x) { return x != 0; }
