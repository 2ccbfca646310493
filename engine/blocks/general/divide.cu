DEVICE Out divide(In a, In b) {
#if INTEGER
  // A processor may trap on a divisor of 0, and on the lowest number over -1.
  bool traps = (b == 0) | (b == -1);
  return traps ? typed(mul, In)(a, b) : (Out)(a / (traps ? 1 : b));
#elif COMPLEX
  cf32 product = cmul(a, cconj(b));
  return cf(product.re / cnorm(b), product.im / cnorm(b));
#else
  return a / b;
#endif
}
