// The group's words lie side by side, so every move is one loop over consecutive elements. A bit takes a byte.

#if WORDS >= 4
typedef u32 Bits;
#elif WORDS == 2
typedef i16 Bits;
#else
typedef u8 Bits;
#endif
#define WIDTH (WORDS / (int)sizeof(Bits))

STAGE {
  OPEN_WORDS(first, count);
  // A level's beliefs start at 2^level. The input waits below the root's, each word one further from a multiple of the banks.
  WORK f32 *beliefs = (WORK f32 *)workspace + WORDS, *arrived = (WORK f32 *)workspace;
  WORK u8 *bits = (WORK u8 *)(beliefs + 2 * N * WORDS);
  WORK Bits *entries = (WORK Bits *)bits;

  for (int word = 0; word < WORDS; word++) {
    // A group with too few words repeats its last.
    const i64 origin = (first + MIN(word, count - 1)) * N;
    WITH_CHECKS(EACH(i, N) arrived[word * (N + 1) + i] = belief_of(INPUT(origin + i)));
  }
  EACH(i, N * WIDTH) entries[i] = 0;
  SYNC;
  EACH(i, N * WORDS) {
    const u32 source = AT(const i32, PARAMS.sources)[(u32)i / WORDS];
    beliefs[N * WORDS + i] = flipped(arrived[(u32)i % WORDS * (N + 1) + source / 2], source << 31);
  }
  SYNC;

  EACH_MOVE(packed) {
    const Move move = move_of(packed);
    const int size = WORDS << move.level, part = size >> 1;
    WORK f32 *node = beliefs + size, *child = beliefs + part;
    WORK u8 *own_bits = bits + move.place * WORDS;
    if (move.kind == LEFT) {
      EACH(i, part) child[i] = belief_in_sum(node[i], node[part + i]);
    } else if (move.kind == RIGHT) {
      EACH(i, part) child[i] = node[part + i] + flipped(node[i], (u32)own_bits[i] << 31);
    } else if (move.kind == JOIN) {
      WORK Bits *left = entries + move.place * WIDTH;
      const int span = WIDTH << move.level >> 1;
      EACH(i, span) left[i] ^= left[span + i];
    } else {
      EACH(i, size) own_bits[i] = node[i] < 0;
    }
    SYNC;
  }

  if (!SYSTEMATIC) UNPOLARIZE(entries, WIDTH)
  GLOBAL const i32 *places = AT(const i32, PARAMS.places);
  EACH_RESULT(i, first, count, bits[places[(u32)i % WORD_OUT] * WORDS + (u32)i / WORD_OUT]);
}
