// The kernel of a stage whose ops are all inline: every element is computed independently.

#define PER_LANE (TILE / LANES)

STAGE {
  OPEN_TILE(first, count);
#ifndef ON_CPU
  // A lane issues all its loads before its first store, which the compiler must assume could alias them.
  if (count == TILE && !s->job.checked) {
    const bool checked = false;
    Out y[PER_LANE];
    UNROLL for (int k = 0; k < PER_LANE; k++) y[k] = VALUE(first + lane + k * LANES);
    UNROLL for (int k = 0; k < PER_LANE; k++) AT(Out, s->job.out)[first + lane + k * LANES] = y[k];
    return;
  }
  const bool checked = true;
  EACH(i, count) OUTPUT(first + i);
#elif defined(IN_RUNS)
  IN_RUNS(i, first, count, OUTPUT(first + i));
#else
  WITH_CHECKS(EACH(i, count) OUTPUT(first + i));
#endif
}
