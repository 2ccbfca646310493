// The correction of min-sum needs true log-likelihood ratios, and soft bits come at any scale. But the scale matters only where
// a frame can barely be decoded, and there the true one makes it carry just the information that its code needs. So that is
// the scale that every frame gets, whatever its modulation.

DEVICE f32 float_of(u32 bits) {
  const union {
    u32 bits;
    f32 value;
  } both = {bits};
  return both.value;
}

#define BITS_OF_LARGEST 0x7f7fffffu

DEVICE f32 magnitude(f32 x) { return x == x ? fabsf(x) : 0; }

DEVICE int steps_of(f32 size, f32 scale) {
  const f32 steps = size * scale;
  return (int)rintf(steps < STRONGEST ? steps : STRONGEST);
}

// However weak a soft bit is, it keeps its sign.
DEVICE i8 quantised(f32 x, f32 scale) {
  const int steps = steps_of(magnitude(x), scale), kept = MAX(steps, 1);
  return (i8)(x > 0 ? -kept : x < 0 ? kept : 0);
}

// Picks a soft bit at random from each of SAMPLES stretches of a frame.
DEVICE void take_samples(INPUTS, LOCAL f32 *sizes, i64 origin) {
  EACH(i, SAMPLES) sizes[i] = magnitude(INPUT(origin + ((u32)i * COLUMNS + ((u32)i * 2654435761u >> 8) % COLUMNS) / SAMPLES));
}

// Returns the samples' surplus at a scale, which rises with that. Infinite ones say nothing of the others' scale, and do not count.
// For a frame that has `faded` in part, it is instead the surplus of soft bits that are not faint, among those that are not 0.
DEVICE i32 surplus_at(const Frame *f, LOCAL const f32 *sizes, GLOBAL const i32 *surplus, f32 scale, bool faded) {
  i32 sum = 0;
  for (int i = lane; i < SAMPLES; i += LANES) {
    const int counts = (sizes[i] <= LARGEST_FLOAT) & (!faded | (sizes[i] > 0));
    sum += counts * surplus[faded * (STRONGEST + 1) + steps_of(sizes[i], scale)];
  }
  return group_sum(f, sum);
}

// Finds the leading bits of the scale that leaves no surplus, by bisection.
DEVICE f32 find_scale(const Frame *f, LOCAL const f32 *sizes, GLOBAL const i32 *surplus, bool faded) {
  u32 found = 0;
  for (u32 bit = 1 << 30; bit >= 1 << 19; bit /= 2) {
    const u32 tried = MIN(found | bit, BITS_OF_LARGEST);
    if (surplus_at(f, sizes, surplus, float_of(tried), faded) <= 0) found = tried;
  }
  return float_of(found);
}
