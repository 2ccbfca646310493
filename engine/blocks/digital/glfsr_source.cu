DEVICE Out galois_bit(u32 word, int place) { return SOFT ? (Out)((int)(word >> place & 1) * 2 - 1) : (Out)(word >> place & 1); }

DEVICE Out glfsr_source(INPUTS, i64 n) { return galois_bit((u32)(X0(n >> 6) >> (n & 63)), 0); }

// kernel: galois_state. The register's state at the start of block n. Leap j is the transition matrix for 2^j blocks.
DEVICE u64 galois_state(i64 n, int width, u64 state, GLOBAL const u64 *leaps) {
  for (; n > 0; n /= 2, leaps += width) {
    if (n % 2 == 0) continue;
    u64 moved = 0;
    for (int bit = 0; bit < width; bit++) moved ^= leaps[bit] & -(state >> bit & 1);
    state = moved;
  }
  return state;
}

// kernel: galois_word. Word k of the block that starts from a state. Its lowest bit is its first output.
DEVICE u64 galois_word(u64 state, int k, int width, GLOBAL const u64 *words) {
  u64 word = 0;
  for (int bit = 0; bit < width; bit++) word ^= words[k * width + bit] & -(state >> bit & 1);
  return word;
}
