/* Runs multiply_const_ff into fir_filter_fff as one kernel, without GNU Radio. It checks every sample, and prints the
 * plan.
 *
 *   cc chain.c $(pkg-config --cflags --libs gocuda) */
#include <gocuda.h>
#include <stdio.h>
#include <stdlib.h>

enum { BLOCKS = 2, ITEMS = 100000, DECIMATION = 4, TAPS = 3, GAIN = 2 };
static const double taps[TAPS][2] = {{0.5, 0}, {0.25, 0}, {0.125, 0}};
static const char *const aliases[BLOCKS] = {"gain", "filter"};

/* Block i reads stream i and writes the next. Each has room for all its items, in pages of its own for a GPU to lock. */
static struct stream {
  _Alignas(4096) float items[ITEMS];
  int64_t written, read;
  const char *writer;
} streams[BLOCKS + 1];

static void fail(const char *why) {
  fprintf(stderr, "%s\n", why);
  exit(1);
}

static void check(gocuda_error *error) {
  if (error) fail(error->message);
}

/* Makes a block from a number, and from the taps if it has a name for them. */
static gocuda_block *make(const char *name, const char *parameter, double number, const char *taps_name) {
  gocuda_values *arguments = gocuda_values_new();
  check(gocuda_values_put(arguments, parameter, (double[]){number, 0}, 1, 0));
  if (taps_name) check(gocuda_values_put(arguments, taps_name, taps[0], TAPS, 1));
  gocuda_block *block;
  check(gocuda_block_new(name, NULL, arguments, &block));
  gocuda_values_free(arguments);
  return block;
}

/* Naming the block that writes an input is what links the two. */
static gocuda_text upstream_alias(void *stream, int port) { return ((struct stream *)stream)[port].writer; }

static void start(gocuda_block *block, const char *alias, struct stream *in, struct stream *out) {
  gocuda_buffer input = {.memory = in->items, .bytes = sizeof in->items};
  gocuda_buffer output = {.memory = out->items, .bytes = sizeof out->items, .readers = 1};
  gocuda_hookup hookup = {alias, 1, 1, &input, &output, upstream_alias, in};
  out->writer = alias;
  check(gocuda_block_start(block, &hookup));
}

/* Gives a block one turn, and returns whether any item moved. */
static int step(gocuda_block *block, struct stream *in, struct stream *out) {
  gocuda_input input = {.data = in->items + in->read, .available = in->written - in->read};
  gocuda_output output = {.data = out->items + out->written, .backlog = out->written - out->read};
  gocuda_call call = {1, 1, &input, &output, .space = ITEMS - out->written, .multiple = 1};
  if (gocuda_block_forecast(block, &call) != GOCUDA_READY || input.count > input.available || !call.space) return 0;
  if (gocuda_block_work(block, &call) != GOCUDA_READY) fail(gocuda_report());
  in->read += input.count;
  out->written += output.count;
  return input.count || output.count;
}

int main(void) {
  if (gocuda_abi_version() != GOCUDA_ABI_VERSION) fail("the library does not match the header");
  gocuda_block *blocks[BLOCKS] = {make("multiply_const_ff", "k", GAIN, NULL),
                                  make("fir_filter_fff", "decimation", DECIMATION, "taps")};
  struct stream *x = &streams[0], *y = &streams[BLOCKS];
  for (; x->written < ITEMS; x->written++) x->items[x->written] = x->written % 101;

  for (int i = 0; i < BLOCKS; i++) start(blocks[i], aliases[i], &streams[i], &streams[i + 1]);
  for (int moved = 1; moved; y->read = y->written) {
    moved = 0;
    for (int i = 0; i < BLOCKS; i++) moved |= step(blocks[i], &streams[i], &streams[i + 1]);
  }

  if (y->written != ITEMS / DECIMATION) fail(gocuda_report());
  for (int n = 0; n < y->written; n++) {
    double expected = 0;
    for (int k = 0; k < TAPS && k <= n * DECIMATION; k++) expected += taps[k][0] * GAIN * x->items[n * DECIMATION - k];
    if (!(y->items[n] > expected - 1e-3 && y->items[n] < expected + 1e-3)) fail("a sample is wrong");
  }
  char *plan = gocuda_explain(blocks, BLOCKS);
  fputs(plan, stdout);
  gocuda_free(plan);
  for (int i = 0; i < BLOCKS; i++) gocuda_block_free(blocks[i]);
  return 0;
}
