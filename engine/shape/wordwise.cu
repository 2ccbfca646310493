// A group takes up to WORDS words, and turns the WORD_IN elements of each into WORD_OUT.
//
//   OPEN_WORDS(first, count)   starts the STAGE: the group has `count` words, from word `first` on
//   workspace                  then points to the group's WORKSPACE_BYTES, which are WORK memory
//   SYNC                       is a BARRIER that covers those too
//   EACH_RESULT(i, first, count, y)   outputs y for each element i of those words that the job has

#if IN_SCRATCH
#define WORK GLOBAL
#define OPEN_WORKSPACE OPEN_JOB; WORK u8 *workspace = AT(u8, s->job.scratch) + (i64)GROUP * WORKSPACE_BYTES
#else
#define WORK LOCAL
#define OPEN_WORKSPACE SHARED u64 own[WORKSPACE_BYTES / 8]; OPEN_JOB; WORK u8 *workspace = (WORK u8 *)own
#endif

#if IN_SCRATCH && defined(CLK_GLOBAL_MEM_FENCE)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#else
#define SYNC BARRIER
#endif

#define OPEN_WORDS(first_, count_)                                                                  \
  OPEN_WORKSPACE;                                                                                   \
  const i64 first_ = s->job.first / WORD_OUT + (i64)GROUP * WORDS;                                  \
  const int count_ = (int)MIN(CEIL_DIV(s->job.first + s->job.count, WORD_OUT) - first_, WORDS);     \
  if (count_ <= 0 || s->job.count == 0) return

#define EACH_RESULT(i, first_, count_, y)                                                           \
  {                                                                                                 \
    const i64 base = (first_) * WORD_OUT;                                                           \
    const int lo = (int)MAX(s->job.first - base, 0);                                                \
    const int hi = (int)MIN(s->job.first + s->job.count - base, (count_) * WORD_OUT);               \
    WITH_CHECKS(INDEPENDENT for (int i = lo + lane; i < hi; i += LANES) OUTPUT(base + i, y));       \
  }
