// The detail is Es/N0. A group takes the symbols that its share of the outputs stands for, and puts their bits where they belong.
DEVICE void dvbs2_demapper(PACKET, GLOBAL const cf32 *points) {
  const f32 snr = REAL_DETAIL(0);
  const int first = CEIL_DIV(packet->lo, BITS);
  EACH(i, CEIL_DIV(packet->hi, BITS) - first) {
    const cf32 x = GET(first + i);
    // For each bit and each of its values, the least distance to a point, less |x|².
    f32 nearest[BITS][2];
    UNROLL for (int bit = 0; bit < BITS; bit++) nearest[bit][0] = nearest[bit][1] = LARGEST_FLOAT;
    UNROLL for (int top = 0; top < 2; top++) {
      UNROLL for (int rest = 0; rest < 1 << (BITS - 1); rest++) {
        const int label = top << (BITS - 1) | rest;
        const f32 distance = cnorm(points[label]) - 2 * (x.re * points[label].re + x.im * points[label].im);
        UNROLL for (int bit = 0; bit < BITS; bit++) {
          const int value = label >> (BITS - 1 - bit) & 1;
          nearest[bit][value] = MIN(distance, nearest[bit][value]);
        }
      }
    }
    UNROLL for (int bit = 0; bit < BITS; bit++) {
      const f32 ratio = (nearest[bit][0] - nearest[bit][1]) * snr;
      PUT(FIRST_BIT + (first + i) * PER_SYMBOL + bit * PER_BIT, fabsf(ratio) <= LARGEST_FLOAT ? ratio : 0);
    }
  }
}
