// A running result, for scan_serial.cu and scan_parallel.cu. A state crosses any number of samples unchanged.

typedef In Carry;
typedef Params Rule;

DEVICE Rule rule_of(const Stage *s) { return PARAMS; }

DEVICE Carry at_rest(void) { return typed(zero, In)(); }

DEVICE In advance(const Rule *rule, Carry *state, In x) {
  Params p = *rule;
  return *state = COMBINE(*state, x);
}

DEVICE void carry(const Stage *s, Carry *later, LOCAL const Carry *earlier, int level) {
  Params p = PARAMS;
  *later = COMBINE(*earlier, *later);
}
