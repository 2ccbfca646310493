// A clipped running sum, for scan_serial.cu and scan_parallel.cu.

// Any number of clipped steps take y to clip(y + shift, low, high). Once low equals high, that is the sum itself, and
// the shift may wrap.
typedef struct {
  i64 shift, low, high;
} Carry;
typedef i64 Rule;

DEVICE Rule rule_of(const Stage *s) { return PARAMS.bound; }

DEVICE Carry at_rest(void) {
  Carry unchanged = {0, -((i64)1 << 61), (i64)1 << 61};
  return unchanged;
}

DEVICE i64 clip(i64 y, i64 low, i64 high) { return MIN(MAX(y, low), high); }

DEVICE In advance(const Rule *bound, Carry *state, In x) {
  state->shift = add_i64(state->shift, x);
  state->high = clip(state->high + x, -*bound, *bound);
  return state->low = clip(state->low + x, -*bound, *bound);
}

DEVICE void carry(const Stage *s, Carry *later, LOCAL const Carry *earlier, int level) {
  const Carry last = *later;
  later->shift = add_i64(earlier->shift, last.shift);
  later->low = clip(add_i64(earlier->low, last.shift), last.low, last.high);
  later->high = clip(add_i64(earlier->high, last.shift), last.low, last.high);
}
