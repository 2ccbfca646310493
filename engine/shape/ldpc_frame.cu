// The memory of a frame that is being decoded, as ldpc_memory.go lays it out. Posteriors and messages are log-likelihood ratios
// of one byte, positive for a 0, and stored above a BIAS.

#define SURE 127

#if NEAR_MESSAGES
#define MESSAGES LOCAL
#define SETTLE BARRIER
#else
#define MESSAGES GLOBAL
#define SETTLE GLOBAL_BARRIER
#endif

typedef struct {
  u32 base, shift;
} Circulant;

// A slot is one circulant of a layer, or one entry in the list of each of its rows. The far slots start at number NEAR.
typedef struct ALIGNED(16) {
  i32 rows, near, far, first_message, first_loan, loans;
  // Where the next layer's messages start, and a far block that it needs and this one does not.
  i32 next_message, next_far;
  Circulant circulant[CIRCULANTS];
} Layer;

// The rows of a layer must not share a posterior. So a second circulant in one block borrows a spare copy of it, and what it
// changes there is added to the block afterwards. So does one with a hole, which is a sure 0 in the copy.
typedef struct {
  i32 base, hole;
} Loan;

typedef struct {
  LOCAL i8 *near;
  GLOBAL i8 *far;
  MESSAGES i8 *messages;
  GLOBAL const Layer *layers;
  GLOBAL const Loan *loans;
  // The address that goes with each message, if the matrix is LISTED. Address 0 is then a sure 0, which fills up short lists.
  GLOBAL const i32 *lists;
  // A word for each lane, and PARTS more.
  LOCAL i32 *sums;
} Frame;

#define IS_NEAR(at) (FAR_BYTES == 0 || (NEAR_BYTES > 0 && (at) < NEAR_BYTES))

DEVICE i8 posterior(const Frame *f, int at) { return (i8)((IS_NEAR(at) ? f->near[at] : f->far[at - NEAR_BYTES]) ^ BIAS); }

DEVICE void set_posterior(const Frame *f, int at, i8 value) {
  if (IS_NEAR(at)) {
    f->near[at] = (i8)(value ^ BIAS);
  } else {
    f->far[at - NEAR_BYTES] = (i8)(value ^ BIAS);
  }
}

// The CPU's compiler vectorises as many rows as the type allows. A GPU's registers have one size.
#ifdef ON_CPU
typedef i16 Small;
#else
typedef int Small;
#endif

DEVICE Small lesser(Small a, Small b) { return MIN(a, b); }
DEVICE Small greater(Small a, Small b) { return MAX(a, b); }
DEVICE Small saturated(Small x) { return greater(lesser(x, SURE), -SURE); }

// Gives each loan of a layer two copies of its block: one to work on, and one to compare that with.
DEVICE void lend(const Frame *f, GLOBAL const Layer *layer) {
  for (int k = 0; k < layer->loans; k++) {
    const Loan loan = f->loans[layer->first_loan + k];
    EACH(i, SIZE) {
      const i8 value = posterior(f, loan.base + i);
      set_posterior(f, 2 * k * SIZE + i, (Small)i == (Small)loan.hole ? SURE : value);
      set_posterior(f, (2 * k + 1) * SIZE + i, value);
    }
  }
}

DEVICE void repay(const Frame *f, GLOBAL const Layer *layer) {
  for (int k = 0; k < layer->loans; k++) {
    const Loan loan = f->loans[layer->first_loan + k];
    EACH(i, SIZE) {
      const Small change = posterior(f, 2 * k * SIZE + i) - posterior(f, (2 * k + 1) * SIZE + i);
      set_posterior(f, loan.base + i, saturated(posterior(f, loan.base + i) + ((Small)i == (Small)loan.hole ? 0 : change)));
    }
  }
}

#define PARTS MIN(LANES, 16)

// Returns the sum of all lanes' terms to each.
DEVICE i32 group_sum(const Frame *f, i32 term) {
  f->sums[lane] = term;
  BARRIER;
  if (lane < PARTS) {
    for (int i = lane + PARTS; i < LANES; i += PARTS) term += f->sums[i];
    f->sums[LANES + lane] = term;
  }
  BARRIER;
  i32 sum = 0;
  UNROLL for (int i = 0; i < PARTS; i++) sum += f->sums[LANES + i];
  return sum;
}
