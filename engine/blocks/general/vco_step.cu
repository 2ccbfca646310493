// x · gain radians, folded into ±π, in 32 bits of a turn. FMA keeps each product rounded by itself, as stock's are.
DEVICE i32 vco_step(f32 x, f32 gain) {
  f32 radians = fmaf(x, gain, 0.0f), count = radians / (2 * PI), whole = rintf(count);
  whole += count - whole == 0.5f ? 1 : 0;
  f32 fixed = (radians - fmaf(whole, 2 * PI, 0.0f)) * 0x1p31f / PI;
  return (i32)(fabsf(fixed) < 0x1p31f ? fixed : -0x1p31f);
}
