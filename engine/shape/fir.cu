// What both layouts of the FIR filter share. The taps are stored oldest first, so output n is the dot product of
// the taps and the samples from oldest_input(n) on.

DEVICE i64 oldest_input(Params p, i64 n) { return n * DECIMATION - (p.length - 1); }

DEVICE Sample sample(const Stage *s, Params p, i64 n, bool careful) {
  Sample x = typed2(cast, Sample, In)(INPUT(n));
#ifdef MIX
  x = cmul(x, cis(MIX));
#endif
  return x;
}
