// Common to the kernels that sum the products of all pairs of ANTENNAS streams, whose items have BINS elements.
//
// A Hermitian matrix fits in a real one: G[a][b] is the real plus the imaginary part of Σ x_a · conj(x_b), and G[b][a] is
// then their difference. So the sums are a real matrix product, with two multiplications a term and no triangle to cut out:
//
//   G[a][b] = Σ (re_a + im_a) · re_b + (im_a − re_a) · im_b
//
// Each LENGTH items are cut into PARTS, and the items of a part are dealt out to SLICES. A strand is one bin of one slice, and
// has STEPS terms at most. A group sums a square of SIDE rows and columns of G, for STRANDS neighbouring strands.

#define PART_STRANDS ((i64)SLICES * BINS)
#define SQUARES CEIL_DIV(ANTENNAS, SIDE)
#define TOP (GROUP / SQUARES % SQUARES * SIDE)
#define LEFT (GROUP % SQUARES * SIDE)
#define FIRST_STRAND (first_part * PART_STRANDS + (i64)(GROUP / (SQUARES * SQUARES)) * STRANDS)

// A strand reads every PART_STRANDS-th element from `at` up to `end`. Its G[0][0] is element `to` of the output.
typedef struct {
  i64 at, end, to;
} Strand;

DEVICE i64 first_element(u64 part) { return (i64)(part / PARTS * LENGTH + part % PARTS * LENGTH / PARTS) * BINS; }

// A strand beyond the job's last part is empty, and its `to` is negative.
DEVICE Strand strand_of(u64 number, i64 end_part) {
  const i64 part = number / PART_STRANDS, bin = number % BINS;
  const Strand none = {0, 0, -1};
  const Strand some = {first_element(part) + (i64)(number % PART_STRANDS), first_element(part + 1), ((i64)number - bin) * (ANTENNAS * ANTENNAS) + bin};
  return part < end_part ? some : none;
}

// kernel: parts_of_stage
// OPEN_PARTS declares the parts to be summed, their output, and the addresses of the inputs.
#define OPEN_PARTS                                                                           \
  OPEN_JOB;                                                                                  \
  const i64 first_part = s->job.first / TILE, end_part = first_part + s->job.count / TILE; \
  GLOBAL f32 *const out = AT(f32, s->job.out);                                               \
  GLOBAL const u64 *const rings = RINGS;                                                     \
  if (FIRST_STRAND >= end_part * PART_STRANDS) return

// kernel: baseline
// Returns Σ x_a · conj(x_b), from G[a][b] and G[b][a].
DEVICE cf32 baseline(f32 ab, f32 ba) { return cf(0.5f * ab + 0.5f * ba, 0.5f * ab - 0.5f * ba); }

// kernel: baselines_in_order
// `places` has those of G[a][b] and G[b][a], for each baseline.
DEVICE cf32 baselines_in_order(INPUTS, i64 n, GLOBAL const i32 *places, i64 antennas, i64 bins) {
  const u64 vector = (u64)n / bins, baselines = antennas * (antennas + 1) / 2;
  const i64 g = vector / baselines * antennas * antennas * bins + (u64)n % bins;
  places += 2 * (vector % baselines);
  return baseline(X0(g + places[0] * bins), X0(g + places[1] * bins));
}
