// A group decodes a frame by layers: each hears what those before it have just learnt, which halves the iterations.

// Sets the posteriors to the soft bits, which pass through the messages' memory to be read in order, and then clears that.
DEVICE void load_frame(const Stage *s, const Frame *f, i64 origin, f32 scale) {
  WITH_CHECKS(EACH(i, COLUMNS) f->messages[i] = quantised(INPUT(origin + i), scale));
  SETTLE;
  GLOBAL const i32 *columns = AT(const i32, PARAMS.columns);
  EACH(i, COLUMNS) set_posterior(f, SPARES + i, f->messages[columns[i]]);
  if (lane == 0) set_posterior(f, 0, SURE);
  SETTLE;
  EACH(i, MESSAGE_BYTES / 8) ((MESSAGES u64 *)f->messages)[i] = 0;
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
    update_layer(f, number);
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

// The samples are done with before the frame needs their memory.
#define NEAR_WORDS CEIL_DIV(NEAR_BYTES, 8)
#define SHARED_WORDS MAX(NEAR_WORDS + NEAR_MESSAGES * MESSAGE_BYTES / 8, CEIL_DIV(SAMPLES, 2))

// A lane needs two registers for each slot, and about 36 more.
STAGE_FOR(MAX(MIN(65536 / LANES / (36 + 2 * HELD), 1024 * 3 / 2 / MAX(LANES, 96)), 1)) {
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

  WITH_CHECKS(take_samples(s, checked, (LOCAL f32 *)memory, frame * COLUMNS));
  load_frame(s, &f, frame * COLUMNS, find_scale(&f, (LOCAL const f32 *)memory, AT(const i32, PARAMS.surplus)));
  for (int left = (int)PARAMS.iterations; left > 0; left--) {
    if (PARAMS.stop_early && is_codeword(&f)) break;
    iterate(&f);
  }

  const int lo = (int)MAX(s->job.first - out, 0), hi = (int)MIN(s->job.first + s->job.count - out, WANTED);
  GLOBAL const i32 *wanted = AT(const i32, PARAMS.wanted) + lo;
  WITH_CHECKS(EACH(i, hi - lo) OUTPUT(out + lo + i, (u8)(posterior(&f, wanted[i]) < 0)));
}
