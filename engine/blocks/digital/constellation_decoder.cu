DEVICE u8 constellation_decoder(INPUTS, i64 n, GLOBAL const f32 *slicer) {
  cf32 x[DIMENSIONS];
  for (int k = 0; k < DIMENSIONS; k++) x[k] = X0(n * DIMENSIONS + k);
  return (u8)slice(slicer, x, DIMENSIONS);
}
