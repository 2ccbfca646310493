DEVICE u8 constellation_decoder(INPUTS, i64 n, GLOBAL const f32 *slicer) {
  cf32 x[DIMENSIONS];
  for (int k = 0; k < DIMENSIONS; k++) x[k] = X0(n * DIMENSIONS + k);
  return (u8)slice(slicer, x, DIMENSIONS);
}

// kernel: constellation_soft_decoder
DEVICE f32 cost(cf32 x, cf32 point, bool squared, f32 weight) {
  f32 power = cnorm(sub_cf32(x, point));
  return weight * (squared ? power : sqrtf(power));
}

// Each sum is taken relative to its largest term, so that neither underflows.
DEVICE f32 likelihood_ratio(cf32 x, int bit, GLOBAL const cf32 *points, GLOBAL const i32 *labels, int count, bool squared,
                            f32 weight) {
  f32 least_one = 3e38f, least_zero = 3e38f, ones = 0, zeros = 0;
  for (int i = 0; i < count; i++) {
    bool one = labels[i] >> bit & 1;
    f32 c = cost(x, points[i], squared, weight);
    least_one = one ? MIN(least_one, c) : least_one;
    least_zero = one ? least_zero : MIN(least_zero, c);
  }
  for (int i = 0; i < count; i++) {
    bool one = labels[i] >> bit & 1;
    f32 term = expf((one ? least_one : least_zero) - cost(x, points[i], squared, weight));
    ones += one ? term : 0;
    zeros += one ? 0 : term;
  }
  return least_zero - least_one + logf(ones / zeros);
}

// The row or column of the soft-decision table for one part of a sample. The second clip rounds as stock's does, so that a
// sample on an edge gets the same cell.
DEVICE int cell(f32 x, int side, f32 limit, f32 extent, int border) {
  x = x > -2 * limit ? MIN(x, 2 * limit) : -2 * limit;
  x = (fabsf(x + limit) - fabsf(x - limit)) / 2 / extent;
  int i = (int)floorf((1 + x) * (side / 2 - border)) + border;
  return MAX(MIN(i, side - 1), 0);
}

DEVICE f32 constellation_soft_decoder(INPUTS, u64 n, u64 at, i64 origin, u32 bits, GLOBAL const cf32 *points,
                                      GLOBAL const i32 *labels, int count, bool squared, f32 weight,
                                      GLOBAL const f32 *table, int side, f32 limit, f32 extent, int border) {
  i64 i = origin + (i64)((n - at) / bits);
  int place = (int)((n - at) % bits);
  cf32 x = X0(i);
  if (side == 0) return likelihood_ratio(x, bits - 1 - place, points, labels, count, squared, weight);
  return table[(cell(x.im, side, limit, extent, border) * side + cell(x.re, side, limit, extent, border)) * bits + place];
}
