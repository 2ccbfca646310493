// Divides rows of ROW_IN symbols by a code's generator, a byte at a time as for a CRC. A group has up to CODEWORDS rows. Each is
// cut into CHUNKS, which lanes divide side by side: division is linear, so their remainders add up once each has been
// carried to the row's end.

#define PARITY (LENGTH - DATA)
#define LIMBS CEIL_DIV(PARITY * SYMBOL_BITS, 64)
#define PER_BYTE (8 / SYMBOL_BITS)
#define SYMBOL_MASK ((1 << SYMBOL_BITS) - 1)
#define BYTES (CHUNKS * CHUNK_BYTES)
// Zeros in front of a row fill up its chunks, and change no remainder.
#define PADDING (BYTES * PER_BYTE - ROW_IN)

typedef struct ALIGNED(16) {
  u64 limb[4];
} Remainder;

typedef struct {
  Remainder parts[CHUNKS];
  u8 bytes[BYTES];
} Dividend;

// Declares the stage s, and the group's rows. A job may begin or end inside one.
#define OPEN_ROWS(first, count)                                                                                 \
  OPEN_JOB;                                                                                                     \
  const i64 first = (i64)((u64)s->job.first / ROW_OUT) + (i64)GROUP * CODEWORDS;                                \
  const int count = (int)MIN((i64)CEIL_DIV((u64)(s->job.first + s->job.count), ROW_OUT) - first, CODEWORDS); \
  if (count <= 0) return

// Stores a value for each of a row's elements i, from lo up to hi, that the job wants.
#define OUTPUT_ROW(row, i, lo, hi, value)                                                        \
  {                                                                                              \
    const i64 start = (row) * ROW_OUT;                                                           \
    const int from = (int)MAX(s->job.first - start, lo), to = (int)MIN(s->job.first + s->job.count - start, hi); \
    WITH_CHECKS(INDEPENDENT for (int i = from + lane; i < to; i += LANES) OUTPUT(start + i, value)); \
  }

DEVICE u8 packed(INPUTS, i64 row, int at, bool padded) {
  u8 byte = 0;
  UNROLL for (int k = 0; k < PER_BYTE; k++) {
    if (!padded || at + k >= 0) byte |= (INPUT(row * ROW_IN + at + k) & SYMBOL_MASK) << (8 - SYMBOL_BITS - k);
  }
  return byte;
}

DEVICE void load(INPUTS, LOCAL Dividend *d, i64 row) {
  const int lead = CEIL_DIV(PADDING, PER_BYTE);
  EACH(i, lead) d->bytes[i] = packed(s, checked, row, i * PER_BYTE - PADDING, true);
  EACH(i, BYTES - lead) d->bytes[lead + i] = packed(s, checked, row, (lead + i) * PER_BYTE - PADDING, false);
}

DEVICE void divide_chunk(const Stage *s, LOCAL Dividend *d, int chunk) {
  u64 limbs[LIMBS + 1] = {0};
  for (int i = 0; i < CHUNK_BYTES; i++) {
    const Remainder row = AT(const Remainder, PARAMS.division)[limbs[0] >> 56 ^ d->bytes[chunk * CHUNK_BYTES + i]];
    UNROLL for (int k = 0; k < LIMBS; k++) limbs[k] = limbs[k] << 8 ^ limbs[k + 1] >> 56 ^ row.limb[k];
  }
#if CHUNKS > 1
  u64 carried[LIMBS] = {0};
  UNROLL for (int j = 0; j < LIMBS; j++) {
    _Pragma("unroll 8") for (int bit = 0; bit < MIN(PARITY * SYMBOL_BITS - 64 * j, 64); bit++) {
      const Remainder row = AT(const Remainder, PARAMS.carries)[(64 * j + bit) * CHUNKS + chunk];
      UNROLL for (int k = 0; k < LIMBS; k++) carried[k] ^= row.limb[k] & -(limbs[j] >> (63 - bit) & 1);
    }
  }
  UNROLL for (int k = 0; k < LIMBS; k++) limbs[k] = carried[k];
#endif
  UNROLL for (int k = 0; k < LIMBS; k++) d->parts[chunk].limb[k] = limbs[k];
}

// Leaves in parts[0] the remainder of each row times x^PARITY. All lanes call it.
DEVICE void divide(const Stage *s, LOCAL Dividend *d, i64 first, int count) {
  WITH_CHECKS(for (int w = 0; w < count; w++) load(s, checked, d + w, first + w));
  BARRIER;
  for (int i = lane; i < count * CHUNKS; i += LANES) divide_chunk(s, d + i / CHUNKS, i % CHUNKS);
  BARRIER;
#if CHUNKS > 1
  EACH(i, count * LIMBS) {
    LOCAL Remainder *parts = d[i / LIMBS].parts;
    for (int chunk = 1; chunk < CHUNKS; chunk++) parts[0].limb[i % LIMBS] ^= parts[chunk].limb[i % LIMBS];
  }
  BARRIER;
#endif
}

DEVICE u8 remainder_symbol(LOCAL const Dividend *d, u32 i) {
  return d->parts[0].limb[i * SYMBOL_BITS / 64] >> (64 - SYMBOL_BITS - i * SYMBOL_BITS % 64) & SYMBOL_MASK;
}

DEVICE u8 symbol_at(LOCAL const Dividend *d, u32 place) {
  return d->bytes[(PADDING + place) / PER_BYTE] >> (8 - SYMBOL_BITS - (PADDING + place) % PER_BYTE) & SYMBOL_MASK;
}

// A CPU copies data that are as they came sooner than it unpacks them.
DEVICE void output_data(const Stage *s, LOCAL const Dividend *d, i64 row, bool intact) {
  if (LANES == 1 && intact) {
    OUTPUT_ROW(row, i, 0, DATA, INPUT(row * ROW_IN + i) & SYMBOL_MASK);
  } else {
    OUTPUT_ROW(row, i, 0, DATA, symbol_at(d, i));
  }
}

// kernel: bch_encoder
STAGE {
  SHARED Dividend dividends[CODEWORDS];
  OPEN_ROWS(first, count);
  divide(s, dividends, first, count);
  for (int w = 0; w < count; w++) {
    output_data(s, dividends + w, first + w, true);
    OUTPUT_ROW(first + w, i, DATA, LENGTH, remainder_symbol(dividends + w, i - DATA));
  }
}
