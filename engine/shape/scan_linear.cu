// A linear recurrence, as the scans see it. Across many samples a state is carried by a power of the transition matrix.

typedef union {
  State values[ORDER];
  Part parts[PARTS];
} Carry;

typedef struct {
  Tap taps[TAPS];
} Rule;

DEVICE Rule rule_of(const Stage *s) { return *AT(const Rule, PARAMS.taps); }

DEVICE Carry at_rest(void) {
  Carry zero;
  for (int k = 0; k < PARTS; k++) zero.parts[k] = 0;
  return zero;
}

DEVICE In advance(const Rule *rule, Carry *state, In x) { return STEP(x, state->values, rule->taps); }

#ifdef LEVELS

// Adds to a state an earlier one, carried across 2^level chunks. Zeros are skipped: an unstable filter's jumps
// overflow, and must leave silence silent.
DEVICE void carry(const Stage *s, Carry *later, LOCAL const Carry *earlier, int level) {
  GLOBAL const Part *entry = AT(const Part, PARAMS.jumps) + level * (2 * PARTS * PARTS);
  for (int row = 0; row < PARTS; row++) {
    Part sum = later->parts[row], error = 0;
    for (int column = 0; column < PARTS; column++, entry += 2) {
      Part x = earlier->parts[column];
      if (x == 0) continue;
#ifdef COMPENSATED
      // FMA keeps the compiler from merging the product into the sum.
      Part product = FMA(entry[0], x, (Part)0), total = sum + product, added = total - sum;
      error += FMA(entry[0], x, -product) + entry[1] * x + ((sum - (total - added)) + (product - added));
      sum = total;
#else
      sum += entry[0] * x;
#endif
    }
    later->parts[row] = sum + error;
  }
}

#endif
