// Hard decisions. A slicer is one table: these counts, then the points, the edges along each of a grid's two coordinates,
// and the symbol of each cell. Without a grid, the nearest point wins.
#define SLICER_POINTS 0
#define SLICER_FIRST_EDGES 1
#define SLICER_SECOND_EDGES 2
#define SLICER_CELLS 3
#define SLICER_IS_POLAR 4
#define SLICER_COUNTS 5

// Point i. A symbol of several dimensions has that many points in a row.
DEVICE cf32 slicer_point(GLOBAL const f32 *slicer, int i) {
  return cf(slicer[SLICER_COUNTS + 2 * i], slicer[SLICER_COUNTS + 2 * i + 1]);
}

DEVICE int nearest_symbol(GLOBAL const f32 *slicer, const cf32 *x, int dimensions) {
  int symbols = (int)slicer[SLICER_POINTS] / dimensions, nearest = 0;
  f32 least = 0;
  for (int symbol = 0; symbol < symbols; symbol++) {
    f32 distance = 0;
    for (int k = 0; k < dimensions; k++) distance += cnorm(sub_cf32(x[k], slicer_point(slicer, symbol * dimensions + k)));
    bool nearer = (symbol == 0) | (distance < least);
    nearest = nearer ? symbol : nearest;
    least = nearer ? distance : least;
  }
  return nearest;
}

DEVICE int edges_below(GLOBAL const f32 *edges, int count, f32 x) {
  int below = 0;
  for (int i = 0; i < count; i++) below += x > edges[i];
  return below;
}

// The symbol for `dimensions` samples. The result is valid for any samples, NaN too.
DEVICE int slice(GLOBAL const f32 *slicer, const cf32 *x, int dimensions) {
  if (slicer[SLICER_CELLS] == 0) return nearest_symbol(slicer, x, dimensions);
  cf32 place = slicer[SLICER_IS_POLAR] != 0 ? cf(carg32(*x), fabsf(x->re) + fabsf(x->im)) : *x;
  int firsts = (int)slicer[SLICER_FIRST_EDGES], seconds = (int)slicer[SLICER_SECOND_EDGES];
  GLOBAL const f32 *edges = slicer + SLICER_COUNTS + 2 * (int)slicer[SLICER_POINTS], *cells = edges + firsts + seconds;
  return (int)cells[edges_below(edges, firsts, place.re) * (seconds + 1) + edges_below(edges + firsts, seconds, place.im)];
}

DEVICE cf32 decided_point(GLOBAL const f32 *slicer, cf32 x) { return slicer_point(slicer, slice(slicer, &x, 1)); }
