// Packs the chosen rows. If a job has several tiles, pass 0 counts those of each, and pass 1 moves them. The last tile
// leaves the job's count at job.state_out. Unless job.state_in is 0, that has a number of marks, and then those, in order.
// For each, the count is followed by how many of the job's rows were chosen before it.

// Each lane has a run of the tile's rows.
#define RUN CEIL_DIV(TILE, LANES)

DEVICE int count_chosen(const Stage *s, i64 first, int count, bool checked) {
  int chosen = 0;
  for (int i = 0; i < count; i++) chosen += INPUT(first + i) != 0;
  return chosen;
}

DEVICE int move_chosen(const Stage *s, GLOBAL Out *row, i64 first, int count, bool checked) {
  int chosen = 0;
  for (i64 n = first; n < first + count; n++) {
    if (INPUT(n) == 0) continue;
    for (int j = 0; j < STAMP; j++) ((GLOBAL u32 *)row)[j] = (u32)(n >> 32 * j);
    for (int j = 0; j < WIDTH; j++) row[STAMP + j] = INPUT1(n * WIDTH + j);
    row += STAMP + WIDTH, chosen++;
  }
  return chosen;
}

#ifdef ON_CPU
// Gates stay open or shut for long, so most stretches are skipped or copied whole.
#define STRETCH 256
DEVICE int move_stretches(const Stage *s, Out *row, i64 first, int count, bool checked) {
  int chosen = 0;
  for (i64 n = first; n < first + count; n += STRETCH) {
    const int length = (int)MIN(STRETCH, first + count - n), found = count_chosen(s, n, length, checked);
    Out *to = row + (i64)chosen * (STAMP + WIDTH);
    if (found == length && STAMP == 0 && WIDTH <= STRETCH) {
      EACH(i, length * WIDTH) to[i] = typed2(cast, Out, Out)(INPUT1(n * WIDTH + i));
    } else if (found > length / 3 && STAMP == 0 && WIDTH == 1) {
      // Dense flags would defeat a branch, so each row is stored, and the next overwrites it unless it was chosen.
      for (i64 i = n, kept = 0; kept < found; kept += INPUT(i) != 0, i++) to[kept] = INPUT1(i);
    } else if (found > 0) {
      move_chosen(s, to, n, length, checked);
    }
    chosen += found;
  }
  return chosen;
}
#define move_chosen move_stretches
#endif

// Answers the marks in a run of rows, before which so many were chosen.
DEVICE void rank_marks(const Stage *s, i64 first, int count, i64 chosen) {
  GLOBAL const i64 *marks = AT(const i64, s->job.state_in) + 1;
  const i64 end = first + count;
  i64 mark = 0;
  for (i64 left = marks[-1]; left > 0; left /= 2) {
    if (marks[mark + left / 2] < first) mark += left / 2 + 1, left--;
  }
  for (; mark < marks[-1] && marks[mark] < end; first = marks[mark++]) {
    chosen += count_chosen(s, first, (int)(marks[mark] - first), true);
    AT(i64, s->job.state_out)[1 + mark] = chosen;
  }
}

// Returns the sum of the values of this lane and of those before it.
DEVICE int running_sum(LOCAL int *sums, int value) {
  for (int gap = 1; gap < LANES; gap *= 2) {
    sums[lane] = value;
    BARRIER;
    value += lane >= gap ? sums[lane - gap] : 0;
    BARRIER;
  }
  return value;
}

STAGE {
  SHARED int sums[LANES];
  SHARED int before_tile;
  OPEN_TILE(first, count);
  const i64 start = first + (i64)lane * RUN;
  const int mine = MIN(RUN, count - lane * RUN);
  GLOBAL int *in_tile = AT(int, s->job.scratch);
  const bool moving = pass == s->job.passes - 1;

  int chosen = 0, earlier = 0;
  if (LANES > 1 || !moving) {
    WITH_CHECKS(chosen = count_chosen(s, start, mine, checked));
  }
  int through_mine = running_sum(sums, chosen);
  if (!moving) {
    if (lane == LANES - 1) in_tile[GROUP] = through_mine;
    return;
  }
  for (int tile = lane; tile < GROUP; tile += LANES) earlier += in_tile[tile];
  earlier = running_sum(sums, earlier);
  if (lane == LANES - 1) before_tile = earlier;
  BARRIER;
  i64 place = before_tile + through_mine - chosen;
  if (s->job.state_in != 0) rank_marks(s, start, mine, place);
  WITH_CHECKS(place += move_chosen(s, AT(Out, s->job.out) + place * (STAMP + WIDTH), start, mine, checked));
  if (lane == LANES - 1 && first + count == s->job.first + s->job.count) *AT(i64, s->job.state_out) = place;
  BARRIER;  // without it, PoCL makes every lane take the first lane's branch
}
