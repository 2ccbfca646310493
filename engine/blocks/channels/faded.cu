// Element n is of path n % PATHS. A row of legs has a phase and a step for each ray, and a row of weights has the
// complex amplitudes of each ray's two parts.
DEVICE cf32 faded(cf32 x, u64 n, i64 shift, u64 span, GLOBAL const u64 *legs, GLOBAL const i64 *starts,
                  GLOBAL const cf32 *weights) {
  int path = (int)(n % PATHS);
  // The phases move before each sample.
  u64 time = starts[path] + shift + n / PATHS + 1, leg = time / span, within = time - leg * span;
  GLOBAL const u64 *now = legs + 2 * ROW * (leg % LEGS), *lap = legs + 2 * ROW * LEGS;
  weights += 2 * ROW * path;
  cf32 gain = cf(0, 0);
  for (int i = 0; i < 2 * RAYS; i += 2) {
    cf32 ray = cis(leg / LEGS * lap[i] + now[i] + within * now[i + 1]);
    gain.re += cmul(weights[i], ray).re, gain.im += cmul(weights[i + 1], ray).im;
  }
  return cmul(x, gain);
}
