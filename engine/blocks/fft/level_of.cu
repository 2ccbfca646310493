DEVICE u8 level_of(f32 power, f32 bottom, f32 per_decibel, int levels) {
  f32 level = (decibels(power) - bottom) * per_decibel;
  return (u8)(level > 0 ? MIN(level, (f32)(levels - 1)) : 0);
}
