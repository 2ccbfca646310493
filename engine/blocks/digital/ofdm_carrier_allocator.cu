// For each set of carriers, `data` has which of a round's items goes on each bin, and `pilots` which of a symbol's pilots.
// Either is −1 where there is none. `symbols` has the sync words, and then PILOTS values for each set of pilot symbols.
DEVICE void ofdm_carrier_allocator(PACKET, GLOBAL const i32 *data, GLOBAL const i32 *pilots, GLOBAL const cf32 *symbols) {
  EACH_OUTPUT(i) {
    const u32 bin = (u32)i % SIZE, symbol = (u32)i / SIZE - SYNC_WORDS;
    cf32 y = cf(0, 0);
    if (i < SYNC_WORDS * SIZE) {
      y = symbols[i];
    } else {
      const int pilot = pilots[symbol % PILOT_SETS * SIZE + bin], place = data[symbol % DATA_SETS * SIZE + bin];
      const int item = (int)(symbol / DATA_SETS) * ROUND + place;
      if (pilot >= 0) {
        y = symbols[SYNC_WORDS * SIZE + symbol % SYMBOL_SETS * PILOTS + pilot];
      } else if (place >= 0 && item < packet->length) {
        y = GET(item);
      }
    }
    PUT(i, y);
  }
}
