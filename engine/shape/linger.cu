// Each lane walks down its own columns. A job may begin and end inside a row.

STAGE {
  OPEN_JOB;
  Params p = PARAMS;
  const i64 first = s->job.first, end = first + s->job.count, top = first / WIDTH * WIDTH;
  const int left = GROUP * COLUMNS;
  EACH(i, MIN(COLUMNS, WIDTH - left)) {
    const int column = left + i;
    Kept y = AT(const Kept, s->job.state_in)[column];
    for (i64 at = top + column + (top + column < first ? WIDTH : 0); at < end; at += WIDTH) {
      CAREFULLY(y = NEXT(y, INPUT(at)); OUTPUT(at, y));
    }
    AT(Kept, s->job.state_out)[column] = y;
  }
}
