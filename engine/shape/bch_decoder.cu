// A word with no remainder is a codeword, and costs no more. Otherwise the remainder gives the syndromes, Berlekamp and Massey's
// algorithm the polynomial that locates the errors, Chien's search its roots, and Forney's formula the errors' values.
// TEAM lanes share a word's search.

#define SYNDROMES (2 * MOST_ERRORS)
#define FAILED 255

typedef struct {
  Element syndromes[SYNDROMES], locator[MOST_ERRORS + 1];
  // The places of the errors that each of the team has found, and how many those are.
  Element places[TEAM][MOST_ERRORS];
  u8 found[TEAM], errors;
} Diagnosis;

DEVICE bool is_codeword(LOCAL const Dividend *d) {
  u64 any = 0;
  UNROLL for (int k = 0; k < LIMBS; k++) any |= d->parts[0].limb[k];
  return any == 0;
}

// Returns the word's value at the generator's root j. That is the remainder's, over x^PARITY.
DEVICE u32 syndrome(const Stage *s, LOCAL const Dividend *d, int j) {
  const u32 step = ORDER - (FIRST_ROOT + j) % ORDER;
  u32 sum = 0;
  for (int i = 0; i < PARITY; i++) {
    const u32 symbol = remainder_symbol(d, i);
    sum ^= SYMBOL_BITS == 1 ? -symbol & gf_power(s, step * (i + 1)) : gf_scaled(s, symbol, step * (i + 1));
  }
  return sum;
}

// Finds the shortest recurrence that gives the syndromes, and returns its length.
DEVICE int berlekamp_massey(const Stage *s, LOCAL Diagnosis *g) {
  // earlier is the locator before it last grew, shifted up to the present step. It missed by α^missed.
  u32 locator[MOST_ERRORS + 1] = {0}, earlier[MOST_ERRORS + 1] = {0}, missed = 0;
  locator[0] = earlier[1] = gf_power(s, 0);
  int length = 0;
  for (int n = 0; n < SYNDROMES; n++) {
    u32 discrepancy = g->syndromes[n];
    UNROLL for (int i = 1; i <= MOST_ERRORS; i++) {
      if (i <= length) discrepancy ^= gf_times(s, locator[i], g->syndromes[n - i]);
    }
    if (discrepancy != 0) {
      const bool grows = 2 * length <= n;
      const u32 misses = gf_log(s, discrepancy);
      UNROLL for (int i = 0; i <= MOST_ERRORS; i++) {
        const u32 before = locator[i];
        locator[i] ^= gf_scaled(s, earlier[i], misses + ORDER - missed);
        earlier[i] = grows ? before : earlier[i];
      }
      if (grows) length = n + 1 - length, missed = misses;
    }
    UNROLL for (int i = MOST_ERRORS; i > 0; i--) earlier[i] = earlier[i - 1];
    earlier[0] = 0;
  }
  UNROLL for (int i = 0; i <= MOST_ERRORS; i++) g->locator[i] = locator[i];
  return length <= MOST_ERRORS ? length : FAILED;
}

// An error at a place, counted from the word's first symbol, makes α to this power a root of the locator.
DEVICE u32 root_for(u32 place) { return ORDER - (LENGTH - 1 - place); }

DEVICE void chien_search(const Stage *s, LOCAL Diagnosis *g, int member) {
  u32 logs[MOST_ERRORS + 1], present = 0;
  UNROLL for (int i = 0; i <= MOST_ERRORS; i++) logs[i] = gf_log(s, g->locator[i]), present |= (u32)(g->locator[i] != 0) << i;
  const u32 one = g->locator[0];
  int found = 0;
  for (int place = member; place < LENGTH && found < g->errors; place += TEAM) {
    u32 sum = one;
    UNROLL for (int i = 1; i <= MOST_ERRORS; i++) {
      if (present >> i & 1) sum ^= gf_power(s, logs[i] + i * root_for(place));
    }
    if (sum == 0) g->places[member][found++] = place;
  }
  g->found[member] = found;
}

// Turns the first syndromes into the evaluator: their product with the locator, below that's degree.
DEVICE void find_evaluator(const Stage *s, LOCAL Diagnosis *g) {
  for (int n = g->errors - 1; n > 0; n--) {
    u32 sum = g->syndromes[n];
    for (int i = 1; i <= n; i++) sum ^= gf_times(s, g->locator[i], g->syndromes[n - i]);
    g->syndromes[n] = sum;
  }
}

DEVICE u32 forney(const Stage *s, LOCAL const Diagnosis *g, u32 root) {
  u32 evaluated = 0, derivative = 0;
  for (int i = 0; i < g->errors; i++) evaluated ^= gf_scaled(s, g->syndromes[i], i * root);
  for (int i = 0; i < g->errors; i += 2) derivative ^= gf_scaled(s, g->locator[i + 1], i * root);
  return gf_scaled(s, evaluated, (FIRST_ROOT + ORDER - 1) * root % ORDER + ORDER - gf_log(s, derivative));
}

// Corrects a word, unless some of its locator's roots lie at none of its places.
DEVICE void correct(const Stage *s, LOCAL Dividend *d, LOCAL Diagnosis *g) {
  int roots = 0;
  for (int member = 0; member < TEAM; member++) roots += g->found[member];
  if (roots != g->errors) {
    g->errors = FAILED;
    return;
  }
  if (SYMBOL_BITS > 1) find_evaluator(s, g);
  for (int member = 0; member < TEAM; member++) {
    for (int i = 0; i < g->found[member]; i++) {
      const u32 place = g->places[member][i], at = PADDING + place;
      d->bytes[at / PER_BYTE] ^= SYMBOL_BITS == 1 ? 0x80 >> at % 8 : forney(s, g, root_for(place));
    }
  }
}

DEVICE bool has_errors(LOCAL const Diagnosis *g) { return g->errors != 0 && g->errors != FAILED; }

STAGE {
  SHARED Dividend words[CODEWORDS];
  SHARED Diagnosis diagnoses[CODEWORDS];
  OPEN_ROWS(first, count);
  divide(s, words, first, count);
  for (int i = lane; i < count * SYNDROMES; i += LANES) {
    const int w = i / SYNDROMES, j = i % SYNDROMES;
    if (!is_codeword(words + w)) diagnoses[w].syndromes[j] = syndrome(s, words + w, j);
  }
  BARRIER;
  for (int w = lane; w < count; w += LANES) diagnoses[w].errors = is_codeword(words + w) ? 0 : berlekamp_massey(s, diagnoses + w);
  BARRIER;
  for (int i = lane; i < count * TEAM; i += LANES) {
    if (has_errors(diagnoses + i / TEAM)) chien_search(s, diagnoses + i / TEAM, i % TEAM);
  }
  BARRIER;
  for (int w = lane; w < count; w += LANES) {
    if (has_errors(diagnoses + w)) correct(s, words + w, diagnoses + w);
  }
  BARRIER;
  for (int w = 0; w < count; w++) {
    output_data(s, words + w, first + w, !has_errors(diagnoses + w));
    OUTPUT_ROW(first + w, i, DATA, DATA + 1, diagnoses[w].errors);
  }
}
