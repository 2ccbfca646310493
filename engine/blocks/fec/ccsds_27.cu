// kernel: soft_symbol
DEVICE u8 soft_symbol(f32 x) {
  f32 level = 100 * x + 128;
  return (u8)(level > 255 ? 255 : level > 0 ? level : 0);
}
