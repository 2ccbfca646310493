// The CPU's widest vector, or the widest of at most VECTOR_LIMIT elements.

#if defined(__AVX512F__) && VECTOR_LIMIT >= 16
#define VECTOR 16
#define EVERY_OTHER(k) k, k + 2, k + 4, k + 6, k + 8, k + 10, k + 12, k + 14, k + 16, k + 18, k + 20, k + 22, k + 24, k + 26, k + 28, k + 30
typedef f32x16 Vector;
typedef i32x16 Integers;
#elif defined(__AVX__) && VECTOR_LIMIT >= 8
#define VECTOR 8
#define EVERY_OTHER(k) k, k + 2, k + 4, k + 6, k + 8, k + 10, k + 12, k + 14
typedef f32x8 Vector;
typedef i32x8 Integers;
#else
#define VECTOR 4
#define EVERY_OTHER(k) k, k + 2, k + 4, k + 6
typedef f32x4 Vector;
typedef i32x4 Integers;
#endif

// The elements at the even places of a and then of b, and those at the odd places.
#define EVENS(a, b) SHUFFLE(Integers, a, b, EVERY_OTHER(0))
#define ODDS(a, b) SHUFFLE(Integers, a, b, EVERY_OTHER(1))

// Keeps a vector that is used twice from being loaded twice.
#ifdef __AVX__
#define IN_REGISTER(vector) __asm__("" : "+v"(vector))
#else
#define IN_REGISTER(vector)
#endif

// Returns a mask of the first count elements.
DEVICE Integers leading(int count) { return (Integers){EVERY_OTHER(0)} < 2 * count; }

// Swaps the rows and columns of VECTOR vectors.
DEVICE void transpose(Vector *rows) {
  UNROLL for (int level = 0; level < __builtin_ctz(VECTOR); level++) {
    Vector old[VECTOR];
    UNROLL for (int j = 0; j < VECTOR; j++) old[j] = rows[j];
    UNROLL for (int j = 0; j < VECTOR / 2; j++) {
      rows[j] = EVENS(old[2 * j], old[2 * j + 1]);
      rows[j + VECTOR / 2] = ODDS(old[2 * j], old[2 * j + 1]);
    }
  }
}

// Leaves the sum of each of VECTOR vectors in an element of the first.
DEVICE void sum_rows(Vector *rows) {
  UNROLL for (int level = 1; level <= __builtin_ctz(VECTOR); level++) {
    UNROLL for (int j = 0; j < VECTOR >> level; j++) rows[j] = EVENS(rows[2 * j], rows[2 * j + 1]) + ODDS(rows[2 * j], rows[2 * j + 1]);
  }
}
