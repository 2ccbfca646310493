// A feedback loop. The host cuts the job into chunks, and gives each a state to start from. A lane warms its chunk up
// on the steps before it, notes the state at either end, and stores its outputs. The host then checks the seams.

// The header of the scratch memory. A Seam for each chunk follows it, or a Rotation for each if `rotating` is not 0.
typedef struct {
  i32 chunk, warm_up, chunks, rotating;
} ChunkTable;

typedef struct {
  State begin, end;
} Seam;

// Corrects a chunk that locked whole periods away: its first `count` outputs are rotated by the angle.
typedef struct {
  i32 count, angle;
} Rotation;

// A lane on a GPU prefetches AHEAD samples, or it would wait for each. A step that looks back fetches its own, and one
// with a large state takes long enough to hide the wait.
#if defined(ON_CPU) || LOOKS_BACK
#define AHEAD 1
#else
#define AHEAD (sizeof(State) > 64 ? 1 : 8)
#endif

// NaN means that nothing is assigned.
DEVICE void assign(f32 *variable, f32 value) { *variable = value == value ? value : *variable; }

DEVICE void assign_all(f32 *variable, GLOBAL const f32 *values, int count) {
  for (int i = 0; i < count && values[0] == values[0]; i++) variable[i] = values[i];
}

DEVICE void run_epoch(const Stage *s, Params p, State *state, i64 first, i64 end, const bool storing) {
  const bool checked = LOOKS_BACK;
  In next[AHEAD];
  UNROLL for (int k = 0; k < AHEAD; k++) next[k] = INPUT(MIN(first + k, end - 1) * STRIDE);
  for (; first < end; first += AHEAD) {
    In now[AHEAD];
    UNROLL for (int k = 0; k < AHEAD; k++) now[k] = next[k], next[k] = INPUT(MIN(first + AHEAD + k, end - 1) * STRIDE);
    UNROLL for (int k = 0; k < AHEAD; k++) {
      i64 n = first + k;
      if (n >= end) break;
      Out y[WIDTH];
      STEP(now[k], y);
      UNROLL for (int j = 0; j < WIDTH; j++) {
        if (storing) OUTPUT(n * WIDTH + j, y[j]);
      }
    }
  }
}

DEVICE void run(const Stage *s, State *state, i64 n, i64 end, const bool storing) {
  while (n < end) {
    Params p = PARAMS;
    i64 stop = end;
    if (n * WIDTH < p.from) {
      GLOBAL const Params *older = (GLOBAL const Params *)(s->args + s->job.older0);
      GLOBAL const Params *now = (GLOBAL const Params *)epoch_at((GLOBAL const u8 *)older, sizeof p, s->job.epochs0, n * WIDTH);
      stop = MIN(end, (now + 1 < older + s->job.epochs0 ? now[1].from : p.from) / WIDTH);
      p = *now;
    }
    if (n * WIDTH == p.from) {
      ASSIGNMENTS
    }
    run_epoch(s, p, state, n, stop, storing);
    n = stop;
  }
}

STAGE {
  OPEN_JOB;
  const ChunkTable table = *AT(const ChunkTable, s->job.scratch);
  const i64 first = s->job.first / WIDTH, end = first + s->job.count / WIDTH;
#ifdef DEROTATES
  if (table.rotating) {
    if (GROUP >= table.chunks) return;
    const Rotation rotation = AT(const Rotation, s->job.scratch + sizeof table)[GROUP];
    const cf32 by = cis((Angle)(u32)rotation.angle << 32);
    GLOBAL cf32 *y = AT(cf32, s->job.out) + (first + (i64)GROUP * table.chunk) * WIDTH;
    EACH(i, rotation.count) y[i * WIDTH] = cmul(y[i * WIDTH], by);
    return;
  }
#endif
  const int chunk = GROUP * LANES + lane;
  if (chunk >= table.chunks) return;
  GLOBAL Seam *seam = AT(Seam, s->job.scratch + sizeof table) + chunk;
  const i64 start = first + (i64)chunk * table.chunk;
  State state = seam->begin;
  // On a GPU the warm-up and the chunk share one copy of the step, which may be long to compile.
#pragma unroll 1
  for (int storing = 0; storing < 2; storing++) {
    run(s, &state, storing ? start : MAX(start - table.warm_up, first), storing ? MIN(start + table.chunk, end) : start, storing);
    *(storing ? &seam->end : &seam->begin) = state;
  }
}
