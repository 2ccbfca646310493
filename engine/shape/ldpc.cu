// A group decodes a frame by layers: each hears what those before it have just learnt, which halves the iterations.

// Does EACH(i, n) write, given value = read. A GPU's lane issues several reads before it waits for the first. It
// spends so little of its time on them that one copy of their code serves checked jobs too.
#ifdef ON_CPU
#define CHECKING WITH_CHECKS
#define COPY_EACH(i, n, T, value, read, write) \
  EACH(i, n) {                                 \
    const T value = read;                      \
    write;                                     \
  }
#else
#define CHECKING(statement)              \
  {                                      \
    const bool checked = s->job.checked; \
    statement;                           \
  }
#define COPY_EACH(i, n, T, value, read, write)                 \
  for (int first = lane; first < (n); first += BATCH * LANES) { \
    T batch[BATCH];                                            \
    UNROLL for (int k = 0; k < BATCH; k++) {                   \
      const int i = MIN(first + k * LANES, (n) - 1);           \
      batch[k] = read;                                         \
    }                                                          \
    UNROLL for (int k = 0; k < BATCH; k++) {                   \
      const int i = first + k * LANES;                         \
      const T value = batch[k];                                \
      if (i < (n)) write;                                      \
    }                                                          \
  }
#endif

// Sets the posteriors to the soft bits, which pass through the messages' memory to be read in order, and then clears that.
DEVICE void load_frame(const Stage *s, const Frame *f, i64 origin, f32 scale) {
  CHECKING(COPY_EACH(i, COLUMNS, f32, soft, INPUT(origin + i), f->messages[i] = quantised(soft, scale)));
  SETTLE;
  GLOBAL const i32 *columns = AT(const i32, PARAMS.columns);
  COPY_EACH(i, COLUMNS, i8, soft, f->messages[columns[i]], set_posterior(f, SPARES + i, soft));
  if (lane == 0) set_posterior(f, 0, SURE);
  SETTLE;
  EACH(i, MESSAGE_BYTES / 8) ((MESSAGES u64 *)f->messages)[i] = (u64)BIAS * 0x0101010101010101;
  SETTLE;
}

DEVICE void iterate(const Frame *f) {
  for (int number = 0; number < LAYERS; number++) {
    GLOBAL const Layer *layer = f->layers + number;
    const bool lends = LENDS && layer->loans > 0;
    if (lends) {
      lend(f, layer);
      SETTLE;
    }
    update_layer(f, layer);
    SETTLE;
    if (lends) {
      repay(f, layer);
      SETTLE;
    }
  }
}

// Most frames that fail do so in their first layer, so the lanes confer after ever longer runs of layers.
DEVICE bool is_codeword(const Frame *f) {
  bool fails = false;
  for (int number = 0, end = 1; number < LAYERS && !fails; end = MIN(4 * end, LAYERS)) {
    for (; number < end; number++) {
      GLOBAL const Layer *layer = f->layers + number;
      if (LENDS && layer->loans > 0) {
        SETTLE;
        lend(f, layer);
        SETTLE;
      }
      fails |= layer_fails(f, layer);
    }
    fails = group_sum(f, fails) > 0;
  }
  SETTLE;
  return !fails;
}

// Where a fade has left part of a frame far weaker than the rest, the usual scale all but erases that part. So if such a frame
// fails, it gets a second try at a scale that suits the weak part.
DEVICE void decode(const Stage *s, const Frame *f, i64 origin) {
  GLOBAL const i32 *surplus = AT(const i32, PARAMS.surplus);
  LOCAL f32 *sizes = (LOCAL f32 *)f->near;
  for (int attempt = 0, attempts = 1; attempt < attempts; attempt++) {
    CHECKING(take_samples(s, checked, sizes, origin));
    const f32 scale = find_scale(f, sizes, surplus, attempt > 0);
    const bool faded = surplus_at(f, sizes, surplus, 4 * scale, true) < 0;
    load_frame(s, f, origin, scale);
    bool done = false;
    for (int left = (int)PARAMS.iterations; !(done = PARAMS.stop_early && is_codeword(f)) && left > 0; left--) iterate(f);
    if (PARAMS.stop_early && !done && faded) attempts = 2;
  }
}

// The samples are done with before the frame needs their memory.
#define NEAR_WORDS CEIL_DIV(NEAR_BYTES, 8)
#define SHARED_WORDS MAX(NEAR_WORDS + NEAR_MESSAGES * MESSAGE_BYTES / 8, CEIL_DIV(SAMPLES, 2))

STAGE_FOR(GROUPS_AT_ONCE) {
  SHARED u64 memory[SHARED_WORDS];
  SHARED i32 sums[LANES + PARTS];
  OPEN_JOB;
  const i64 frame = s->job.first / WANTED + GROUP, out = frame * WANTED;
  if (out >= s->job.first + s->job.count) return;

  Frame f;
  f.near = (LOCAL i8 *)memory, f.far = AT(i8, s->job.scratch) + (i64)GROUP * SCRATCH, f.sums = sums;
#if NEAR_MESSAGES
  f.messages = (LOCAL i8 *)(memory + NEAR_WORDS);
#else
  f.messages = f.far + FAR_BYTES;
#endif
  f.layers = AT(const Layer, PARAMS.layers), f.loans = AT(const Loan, PARAMS.loans), f.lists = AT(const i32, PARAMS.lists);

  decode(s, &f, frame * COLUMNS);

  const int lo = (int)MAX(s->job.first - out, 0), hi = (int)MIN(s->job.first + s->job.count - out, WANTED);
  GLOBAL const i32 *wanted = AT(const i32, PARAMS.wanted) + lo;
  CHECKING(COPY_EACH(i, hi - lo, int, at, wanted[i], OUTPUT(out + lo + i, (u8)(posterior(&f, at) < 0))));
}
