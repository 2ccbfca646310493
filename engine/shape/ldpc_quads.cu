// A layer on a GPU, with four rows in each lane: rows j, j + QUADS, j + 2·QUADS and j + 3·QUADS. A word of memory holds the
// bytes of four such elements, so a circulant picks a word and rotates it. This computes just what ldpc_check.cu does.

#define QUADS (SIZE / 4)

// A Pair has a number for each of two rows, above a bias. Plain sums serve both, as long as neither ends outside its 16 bits.
typedef u32 Pair;
#define BOTH(x) ((Pair)(x) * 0x10001u)
// With this bias, bits 8 to 13 are all set in a negative number, and all clear in any other.
#define ZERO 0x4000
// A message's magnitude has this one, which leaves room for 64 times any input below it, and for ZERO above.
#define QUIET 0x3400

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
// Numbers below 0x7c00 are in the same order as the half-precision floats that have their bits.
DEVICE Pair lesser_pair(Pair a, Pair b) {
  asm("min.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
  return a;
}
DEVICE Pair greater_pair(Pair a, Pair b) {
  asm("max.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
  return a;
}
#else
// Returns a − b where that is positive, and otherwise 0.
DEVICE Pair excess(Pair a, Pair b) {
  const Pair difference = a + BOTH(0x8000) - b, positive = difference & BOTH(0x8000);
  return difference & (positive - (positive >> 15));
}
DEVICE Pair lesser_pair(Pair a, Pair b) { return a - excess(a, b); }
DEVICE Pair greater_pair(Pair a, Pair b) { return b + excess(a, b); }
#endif

// Returns bytes 1 and 3 of a word, each below a high byte.
DEVICE Pair odd_bytes(u32 quad, u32 high) {
#ifdef __CUDA_ARCH__
  return __byte_perm(quad, high, 0x4341);
#else
  return (quad >> 8 & BOTH(0xff)) | BOTH(high << 8);
#endif
}

// A word is its even Pair plus 256 times its odd one, once so much is taken off for a bias that both have.
#define SPILL(bias) (257 * BOTH(bias))

DEVICE Pair size_of(Pair input) { return greater_pair(input, BOTH(2 * ZERO) - input); }

DEVICE Pair box_plus_pair(Pair a, Pair b) {
  const Pair least = lesser_pair(a, b), rest = BOTH(REACH + ZERO) - greater_pair(a, b);
  const Pair apart = greater_pair(rest + least, BOTH(ZERO)), together = greater_pair(rest + BOTH(2 * ZERO) - least, BOTH(ZERO));
  const Pair difference = apart - together, sum = apart + together - BOTH(2 * ZERO);
  const Pair squares = (difference & 0xffff) * (sum & 0xffff) + (difference & 0xffff0000) * (sum >> 16);
  return least - ((squares * CURVATURE + BOTH(512)) >> 10 & BOTH(63));
}

typedef struct {
  Pair signs, first, second, third;
} Checks;

DEVICE void hear_pair(Checks *c, Pair input) {
  const Pair size = size_of(input), above_first = greater_pair(size, c->first);
  c->signs ^= input;
  c->third = lesser_pair(c->third, greater_pair(above_first, c->second));
  c->second = lesser_pair(c->second, above_first);
  c->first = lesser_pair(c->first, size);
}

DEVICE void weigh_pair(Checks *c) {
  const Pair rest = box_plus_pair(c->second, c->third);
  c->second = lesser_pair(rest, BOTH(ZERO + LOUDEST)) - BOTH(ZERO - QUIET);
  c->third = lesser_pair(box_plus_pair(c->first, rest), BOTH(ZERO + LOUDEST)) - BOTH(ZERO - QUIET);
}

DEVICE Pair answer_pair(const Checks *c, Pair input) {
  // The weakest bit's message is the larger. One step above the weakest, this takes it below the others'.
  const Pair message = greater_pair(c->second + 64 * c->first - 64 * size_of(input), c->third);
  const Pair negative = ((input ^ c->signs) & BOTH(63 << 8)) >> 8;
  return greater_pair(lesser_pair(input + (message ^ negative) - negative, BOTH(ZERO + QUIET + SURE)), BOTH(ZERO + QUIET - SURE));
}

// A circulant's base is the address of row 0's word. Its shift has how many lanes come before the block's end, above 8 bits
// that say how far their words are rotated.
typedef struct {
  u32 address, rotation;
} Place;

DEVICE Place place_of(Circulant c, u32 quad) {
  const bool wraps = (quad << 8 | 0xff) >= c.shift;
  const Place place = {c.base + 4 * quad - (wraps ? SIZE : 0), c.shift + (wraps ? 8 : 0)};
  return place;
}

DEVICE u32 read_quad(const Frame *f, int k, Place at) {
  const u32 word = k < NEAR ? *(LOCAL const u32 *)(f->near + at.address) : *(GLOBAL const u32 *)(f->far - NEAR_BYTES + at.address);
  return word >> (at.rotation & 31) | word << (-at.rotation & 31);
}

DEVICE void write_quad(const Frame *f, int k, Place at, u32 quad) {
  const u32 word = quad << (at.rotation & 31) | quad >> (-at.rotation & 31);
  if (k < NEAR) {
    *(LOCAL u32 *)(f->near + at.address) = word;
  } else {
    *(GLOBAL u32 *)(f->far - NEAR_BYTES + at.address) = word;
  }
}

DEVICE void update_layer(const Frame *f, GLOBAL const Layer *layer) {
  const Layer own = *layer;
  const int near = own.near, far = own.far;
  look_ahead(f, layer, own.next_message, own.next_far);
  for (int quad = lane; quad < QUADS; quad += LANES) {
    // A message is stored as its bias less its value.
    MESSAGES u32 *messages = (MESSAGES u32 *)(f->messages + own.first_message) + quad;
    Place at[SLOTS];
    u32 posteriors[SLOTS], sent[SLOTS];
    EACH_SLOT(k) {
      at[k] = place_of(own.circulant[k], quad);
      sent[k] = messages[MESSAGE(k) / 4], posteriors[k] = read_quad(f, k, at[k]);
    }
    // The bytes of a sum may carry into each other, since only sums are taken of it.
    u32 sums[SLOTS];
    Pair inputs[SLOTS][2];
    const Checks unheard = {0, BOTH(ZERO + SURE), BOTH(ZERO + SURE), BOTH(ZERO + SURE)};
    Checks checks[2] = {unheard, unheard};
    EACH_SLOT(k) {
      sums[k] = posteriors[k] + sent[k];
      inputs[k][1] = odd_bytes(posteriors[k], (ZERO - 2 * BIAS) >> 8) + odd_bytes(sent[k], 0);
      inputs[k][0] = sums[k] + SPILL(ZERO - 2 * BIAS) - 256 * inputs[k][1];
      hear_pair(checks, inputs[k][0]), hear_pair(checks + 1, inputs[k][1]);
    }
    weigh_pair(checks), weigh_pair(checks + 1);
    EACH_SLOT(k) {
      const u32 values = answer_pair(checks, inputs[k][0]) + 256 * answer_pair(checks + 1, inputs[k][1]) - SPILL(ZERO + QUIET - BIAS);
      messages[MESSAGE(k) / 4] = sums[k] - values;
      write_quad(f, k, at[k], values);
    }
    if (LANES >= QUADS) break;
  }
}

DEVICE bool layer_fails(const Frame *f, GLOBAL const Layer *layer) {
  const int near = layer->near, far = layer->far;
  u32 any = 0;
  for (int quad = lane; quad < QUADS; quad += LANES) {
    u32 signs = 0;
    EACH_SLOT(k) signs ^= ~read_quad(f, k, place_of(layer->circulant[k], quad));
    any |= signs;
  }
  return (any & 0x80808080) != 0;
}
