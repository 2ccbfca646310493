// A trace ends at zero before it becomes subnormal, which is slow on a CPU.
DEVICE f32 fade(f32 before, i32 count, f32 kept, f32 weight) {
  f32 share = kept * before + weight * count;
  return share < 1e-30f ? 0 : share;
}
