// The state holds the LENGTH outputs that precede a job's first input. The first STATE_GROUPS groups write the next state.

#define STATE_GROUPS CEIL_DIV(LENGTH, TILE)

DEVICE In prepended(const Stage *s, i64 n, bool checked) {
  i64 kept = n - MAX(s->job.first - LENGTH, 0);
  return kept < LENGTH ? AT(const In, s->job.state_in)[kept] : INPUT(n - LENGTH);
}

STAGE {
  OPEN_JOB;
  i64 end = s->job.first + s->job.count;
  if (GROUP < STATE_GROUPS) {
    int first = GROUP * TILE, count = MIN(LENGTH - first, TILE);
    WITH_CHECKS(EACH(i, count) AT(In, s->job.state_out)[first + i] = prepended(s, MAX(end - LENGTH, 0) + first + i, checked));
    return;
  }
  i64 first = s->job.first + (i64)(GROUP - STATE_GROUPS) * TILE;
  int count = (int)MIN(end - first, TILE);
  // Most tiles lie past the state, and then their loop vectorises.
  if (!s->job.checked && first - MAX(s->job.first - LENGTH, 0) >= LENGTH) {
    const bool checked = false;
    EACH(i, count) OUTPUT(first + i, INPUT(first + i - LENGTH));
  } else {
    const bool checked = true;
    EACH(i, count) OUTPUT(first + i, prepended(s, first + i, checked));
  }
}
