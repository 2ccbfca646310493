// The clamp comes first, so that the conversion is always defined. A float32 cannot hold the highest i32.
DEVICE Out float_to_integer(f32 x, f32 scale, f32 bias) {
  f32 y = x * scale + bias;
  bool over = y >= (f32)HIGHEST, within = !over & (y > (f32)LOWEST);
  i32 whole = (i32)rintf(within ? y : (f32)LOWEST);
  return (Out)(over ? HIGHEST : whole);
}
