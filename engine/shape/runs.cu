// IN_RUNS is WITH_CHECKS(EACH(i, count) statement), for a statement that reads or writes element first + i. It cuts the
// elements into runs, along which the ops' steady expressions hold.
#define IN_RUNS(i, first, count, statement)                                                    \
  for (int from_ = 0, to_; from_ < (count); from_ = to_) {                                     \
    s->run = (first) + from_;                                                                  \
    to_ = (count);                                                                             \
    if (RUN_PERIOD) to_ = MIN(to_, from_ + RUN_PERIOD - (i64)((u64)s->run % MAX(RUN_PERIOD, 1))); \
    if (UNSTEADY) {                                                                            \
      const bool checked = true;                                                               \
      INDEPENDENT for (i64 i = from_; i < to_; i++) statement;                                 \
    } else {                                                                                   \
      const bool checked = false;                                                              \
      INDEPENDENT for (i64 i = from_; i < to_; i++) statement;                                 \
    }                                                                                          \
  }
