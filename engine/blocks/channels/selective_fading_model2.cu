// kernel: path_gain. Each sample has a row of PATHS gains.
DEVICE cf32 path_gain(u64 element, i64 shift, u64 span, GLOBAL const u64 *legs, f32 amplitude, f32 first_amplitude,
                      f32 sight_amplitude, Angle sight_phase, Angle sight_step, f32 magnitude) {
  u64 n = element / PATHS, path = element % PATHS, time = n + shift, leg = time / span, within = time - leg * span;
  u32 laps = (u32)(leg / LEGS);
  GLOBAL const u64 *rays = legs + (leg % LEGS * PATHS + path) * 4 * RAYS;
  cf32 scattered = cf(part(rays, laps, within), part(rays + 2 * RAYS, laps, within));
  cf32 direct = LINE_OF_SIGHT && !path ? cscale(cis(sight_phase + sight_step * n), sight_amplitude) : cf(0, 0);
  return cscale(mac_cf32_f32(direct, scattered, path ? amplitude : first_amplitude), magnitude);
}

// kernel: path_delay
DEVICE f32 path_delay(i64 walk, f32 middle, f32 scale) { return fmaf((f32)walk, scale, middle); }

// kernel: delay_tap
// All taps of a delay share sin(π · delay) / π, but for its sign.
DEVICE f32 shared_sine(f32 delay) {
  f32 quarters = rintf(2 * delay);
  return cis_near_axis((u32)(i32)quarters, 2 * delay - quarters).im * (1 / PI);
}

// sinc(k − delay)
DEVICE f32 delay_tap(int k, f32 delay, f32 sine) {
  f32 gap = delay - (f32)k;
  return fabsf(gap) < 1e-6f ? 1 : (k & 1 ? -sine : sine) / gap;
}

// kernel: drifting_echoes. The inputs are the gains, the delays and the samples.
DEVICE cf32 drifting_echoes(INPUTS, i64 n) {
  cf32 sum = cf(0, 0);
  for (i64 path = n * PATHS; path < (n + 1) * PATHS; path++) {
    f32 delay = X1(path), sine = shared_sine(delay);
    cf32 echo = cf(0, 0);
    for (int k = 0; k < DEPTH; k++) echo = mac_cf32_f32(echo, X2(n - k), delay_tap(k, delay, sine));
    sum = mac_cf32_cf32(sum, echo, X0(path));
  }
  return sum;
}

// kernel: reports_tap. Tick k of each PERIOD reports tap k of the period's first sample.
DEVICE u8 reports_tap(u64 n) { return n % PERIOD < DEPTH; }

// kernel: reported_tap. The inputs are the gains and the delays. A tick has two elements, for the tap's two parts.
DEVICE f32 reported_tap(INPUTS, i64 element) {
  const i64 tick = element >> 1, k = tick % PERIOD, n = tick - k;
  cf32 sum = cf(0, 0);
  for (i64 path = n * PATHS; path < (n + 1) * PATHS && k < DEPTH; path++) {
    f32 delay = X1(path);
    sum = mac_cf32_f32(sum, X0(path), delay_tap((int)k, delay, shared_sine(delay)));
  }
  return element & 1 ? sum.im : sum.re;
}
