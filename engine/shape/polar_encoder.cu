// The group's words lie one after the other, a byte for each bit and eight to an entry.

#define ENTRIES (WORD_OUT / 8)

// Multiplies each word by F⊗n.
DEVICE void polarize(WORK u64 *entries) {
  EACH(i, WORDS * ENTRIES) {
    u64 bits = entries[i];
    bits ^= bits >> 8 & 0x00ff00ff00ff00ff;
    bits ^= bits >> 16 & 0x0000ffff0000ffff;
    entries[i] = bits ^ bits >> 32;
  }
  UNROLL for (int span = 1; span < ENTRIES; span *= 2) {
    SYNC;
    EACH(pair, WORDS * ENTRIES / 2) {
      const int i = pair + (pair & -span);
      entries[i] ^= entries[i + span];
    }
  }
  SYNC;
}

STAGE {
  OPEN_WORDS(first, count);
  WORK u64 *entries = (WORK u64 *)workspace;
  GLOBAL const i32 *places = AT(const i32, PARAMS.places);
  EACH(i, WORDS * ENTRIES) entries[i] = 0;
  SYNC;
  WITH_CHECKS(EACH(i, count * WORD_IN) workspace[(u32)i / WORD_IN * WORD_OUT + places[(u32)i % WORD_IN]] = INPUT(first * WORD_IN + i));
  SYNC;
  polarize(entries);
  if (SYSTEMATIC) {
    EACH(i, WORDS * ENTRIES) entries[i] &= AT(const u64, PARAMS.kept)[(u32)i % ENTRIES];
    polarize(entries);
  } else {
    EACH(i, WORDS * ENTRIES) entries[i] ^= AT(const u64, PARAMS.offset)[(u32)i % ENTRIES];
    SYNC;
  }
  EACH_RESULT(i, first, count, workspace[i]);
}
