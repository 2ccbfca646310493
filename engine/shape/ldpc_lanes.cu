// A layer on a GPU: a lane takes a row, and holds its inputs in registers. It reads a row that is too long for those twice.

#if SLOTS <= MOST_HELD
#define HELD SLOTS
#define OVER_SLOTS UNROLL for
#else
#define HELD 1
#define OVER_SLOTS for
#endif

// Only the slots that some layer lacks cost a test.
#define EACH_SLOT(k)                    \
  OVER_SLOTS(int k = 0; k < SLOTS; k++) \
  if (k < NEAR ? k < LEAST_NEAR || k < near : k - NEAR < LEAST_FAR || k - NEAR < far)
#define MESSAGE(k) ((k < NEAR ? k : k - NEAR + near) * STRIDE)

DEVICE u32 address(const Frame *f, GLOBAL const Layer *layer, int k, u32 row) {
  if (LISTED) return f->lists[layer->first_message + k * STRIDE + row];
  const Circulant c = layer->circulant[LISTED ? 0 : k];
  return c.base + MIN(row + c.shift, row - SIZE + c.shift);
}

DEVICE int read_slot(const Frame *f, int k, u32 at) { return k < NEAR ? f->near[at] : (f->far - NEAR_BYTES)[at]; }

// Asks for what the next layer needs from global memory, while this one is computed.
DEVICE void look_ahead(const Frame *f, int number) {
#if !NEAR_MESSAGES && !LISTED
  GLOBAL const Layer *next = f->layers + (number + 1 < LAYERS ? number + 1 : 0);
  if (lane * 32 < (int)sizeof(Layer)) PREFETCH((GLOBAL const u8 *)(f->layers + MIN(number + 2, LAYERS - 1)) + lane * 32);
  if (lane * 32 < (next->near + next->far) * STRIDE) PREFETCH(f->messages + next->first_message + lane * 32);
  const int k = (LANES - 1 - lane) / CEIL_DIV(SIZE, 32), element = (LANES - 1 - lane) % CEIL_DIV(SIZE, 32) * 32;
  if (FAR > 0 && k < next->far) PREFETCH(f->far - NEAR_BYTES + next->circulant[NEAR + k].base + element);
#endif
}

DEVICE void update_layer(const Frame *f, int number) {
  GLOBAL const Layer *layer = f->layers + number;
  const int near = layer->near, far = layer->far, rows = LISTED ? layer->rows : SIZE;
  look_ahead(f, number);
  for (int row = lane; row < rows; row += LANES) {
    MESSAGES i8 *messages = f->messages + layer->first_message + row;
    Small inputs[HELD], signs = 0, first = SURE, second = SURE, third = SURE;
    u32 at[HELD];
    EACH_SLOT(k) {
      at[k % HELD] = address(f, layer, k, row);
      inputs[k % HELD] = read_slot(f, k, at[k % HELD]) - messages[MESSAGE(k)];
      if (HELD < SLOTS) hear(inputs[0], &signs, &first, &second, &third);
    }
    if (HELD == SLOTS) EACH_SLOT(k) hear(inputs[k % HELD], &signs, &first, &second, &third);
    weigh(first, &second, &third);
    EACH_SLOT(k) {
      if (HELD < SLOTS) at[0] = address(f, layer, k, row), inputs[0] = read_slot(f, k, at[0]) - messages[MESSAGE(k)];
      const Small value = answer(inputs[k % HELD], signs, first, second, third);
      messages[MESSAGE(k)] = (i8)(value - inputs[k % HELD]);
      if (LISTED && at[k % HELD] == 0) continue;
      if (k < NEAR) {
        f->near[at[k % HELD]] = (i8)value;
      } else {
        (f->far - NEAR_BYTES)[at[k % HELD]] = (i8)value;
      }
    }
    if (LANES >= (LISTED ? STRIDE : SIZE)) break;
  }
}

// Reports whether any of the lane's rows fails its check.
DEVICE bool layer_fails(const Frame *f, GLOBAL const Layer *layer) {
  const int near = layer->near, far = layer->far;
  int any = 0;
  for (int row = lane; row < layer->rows; row += LANES) {
    int signs = 0;
    EACH_SLOT(k) signs ^= read_slot(f, k, address(f, layer, k, row));
    any |= signs;
  }
  return any < 0;
}
