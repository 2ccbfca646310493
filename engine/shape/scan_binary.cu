// A linear recurrence over GF(2), for scan_serial.cu and scan_parallel.cu. Each level's jump is a matrix of BITS columns.

typedef u64 Carry;
typedef Params Rule;

DEVICE Rule rule_of(const Stage *s) { return PARAMS; }

DEVICE Carry at_rest(void) { return 0; }

DEVICE In advance(const Rule *rule, Carry *state, In x) {
  Params p = *rule;
  return STEP(x, state);
}

DEVICE void carry(const Stage *s, Carry *later, LOCAL const Carry *earlier, int level) {
  GLOBAL const u64 *jump = AT(const u64, PARAMS.jumps) + level * BITS;
  Carry from = *earlier;
  for (int bit = 0; bit < BITS; bit++) *later ^= jump[bit] & -(from >> bit & 1);
}
