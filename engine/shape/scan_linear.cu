// A linear recurrence, for scan_serial.cu, scan_parallel.cu and scan_blocks.cu.
// A power of the transition matrix skips many samples.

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

DEVICE bool is_finite(Part x) { return x - x == 0; }

// The slow path of carry, for an infinity or a NaN. They spread as they would step by step: bit 0 of a sign says that
// the part is added along some path, and bit 1 that it is subtracted.
DEVICE void carry_overflow(const Stage *s, Carry *later, LOCAL const Carry *earlier, int level) {
  // Unrolled, this rare path would take registers from the usual one.
#pragma unroll 1
  for (int column = 0; column < PARTS; column++) {
    Part x = earlier->parts[column];
    for (int row = 0; row < PARTS && x != 0; row++) {
      int entry = (level * PARTS + row) * PARTS + column, sign = AT(const u8, PARAMS.signs)[entry];
      Part jump = AT(const Part, PARAMS.jumps)[2 * entry];
      later->parts[row] += is_finite(x) ? jump * x : (sign & 1 ? x : 0) - (sign & 2 ? x : 0);
    }
  }
}

// Adds to a state an earlier one, carried across 2^level chunks. Zeros are skipped: an unstable filter's jumps
// overflow, and must leave silence silent.
DEVICE void carry(const Stage *s, Carry *later, LOCAL const Carry *earlier, int level) {
  GLOBAL const Part *entry = AT(const Part, PARAMS.jumps) + level * (2 * PARTS * PARTS);
  Carry joined;
  Part total = 0;
#ifdef ON_CPU
#pragma GCC unroll 1  // or GCC takes seconds over the copies
#endif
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
    total += joined.parts[row] = sum + error;
  }
  if (is_finite(total))
    *later = joined;
  else
    carry_overflow(s, later, earlier, level);
}

#endif
