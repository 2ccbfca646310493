// If lo > hi, the clipped signal is mirrored between them, as in stock.
DEVICE f32 rail(f32 x, f32 lo, f32 hi) {
  f32 least = MIN(lo, hi), most = MAX(lo, hi), y = x < least ? least : x > most ? most : x;
  return lo > hi ? lo + hi - y : y;
}
