// NaN loses to every number, so that the order of the comparisons does not matter.
DEVICE In extreme(In a, In b) {
  bool beaten = b BEATS a;
#if !INTEGER
  beaten |= a != a;
#endif
  return beaten ? b : a;
}
