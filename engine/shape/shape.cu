// kernel: each
// Computes every element by itself.

#define PER_LANE (TILE / LANES)

STAGE {
  OPEN_TILE(first, count);
#ifndef ON_HOST
  // All of a lane's loads are under way before its first store, which they might otherwise have to wait for.
  if (count == TILE && !s->job.checked) {
    const bool checked = false;
    Out y[PER_LANE];
    UNROLL for (int k = 0; k < PER_LANE; k++) y[k] = VALUE(first + lane + k * LANES);
    UNROLL for (int k = 0; k < PER_LANE; k++) AT(Out, s->job.out)[first + lane + k * LANES] = y[k];
    return;
  }
  const bool checked = true;
  EACH(i, count) OUTPUT(first + i);
#else
  WITH_CHECKS(EACH(i, count) OUTPUT(first + i));
#endif
}
