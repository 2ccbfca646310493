// Common to all layouts of the FIR filter. Output n is the dot product of p.length inputs, from oldest_input(n) on,
// and the taps of one phase, oldest first. After PERIOD outputs and STRIDE inputs, the phases repeat.

DEVICE i64 place(Params p, i64 n) { return (i64)((u64)n % PERIOD) * DECIMATION + p.advance; }

DEVICE int phase_of(Params p, i64 n) { return (int)((u64)place(p, n) % INTERPOLATION); }

DEVICE i64 newest_input(Params p, i64 n) { return (i64)((u64)n / PERIOD * STRIDE + (u64)place(p, n) / INTERPOLATION); }

DEVICE i64 oldest_input(Params p, i64 n) { return newest_input(p, n) - (p.length - 1); }

// The most that the newest input advances from a tile's first output to its last.
#define TILE_STRIDE CEIL_DIV((i64)(TILE - 1) * STRIDE, PERIOD)

DEVICE Sample sample(const Stage *s, Params p, i64 n, bool checked) {
  Sample x = typed2(cast, Sample, In)(INPUT(n));
#ifdef MIX
  x = cmul(x, cis(MIX));
#endif
  return x;
}
