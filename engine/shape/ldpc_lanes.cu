// kernel: ldpc_slots
// What a GPU's two layouts have in common. A lane holds the inputs of its rows in registers, unless they have too many slots.

#if SLOTS <= MOST_HELD
#define HELD SLOTS
#define OVER_SLOTS UNROLL for
#else
#define HELD 1
#define OVER_SLOTS for
#endif

// These need the layer's near and far in scope. Only the slots that some layer lacks cost a test.
#define EACH_SLOT(k)                    \
  OVER_SLOTS(int k = 0; k < SLOTS; k++) \
  if (k < NEAR ? k < LEAST_NEAR || k < near : k - NEAR < LEAST_FAR || k - NEAR < far)
#define MESSAGE(k) ((k < NEAR ? k : k - NEAR + near) * STRIDE)

#define SECTOR 32

// Asks for what the next layer needs from global memory, while this one is computed.
DEVICE void look_ahead(const Frame *f, GLOBAL const Layer *layer, int next_message, int next_far) {
#if !NEAR_MESSAGES
  const int at = lane * SECTOR;
  UNROLL for (int first = 0; first < MIN(USUAL_SLOTS, MOST_HELD) * STRIDE; first += LANES * SECTOR) {
    if (first + at < USUAL_SLOTS * STRIDE) PREFETCH(f->messages + MIN(next_message + first + at, MESSAGE_BYTES - 1));
  }
  if (at < (int)sizeof(Layer)) PREFETCH((GLOBAL const u8 *)(layer + 1) + at);
  if (FAR > 0 && at < SIZE) PREFETCH(f->far + next_far + at);
#endif
}

// kernel: ldpc_lanes
// A layer on a GPU, with a row in each lane. It reads a row twice if it cannot hold that.

DEVICE u32 address(const Frame *f, GLOBAL const Layer *layer, int k, u32 row) {
  if (LISTED) return f->lists[layer->first_message + k * STRIDE + row];
  const Circulant c = layer->circulant[LISTED ? 0 : k];
  const u32 element = row + c.shift;
  return c.base + MIN(element, element - SIZE);
}

DEVICE int read_slot(const Frame *f, int k, u32 at) { return k < NEAR ? f->near[at] : (f->far - NEAR_BYTES)[at]; }

DEVICE void update_layer(const Frame *f, GLOBAL const Layer *layer) {
  const int near = layer->near, far = layer->far, rows = LISTED ? layer->rows : SIZE;
  look_ahead(f, layer, layer->next_message, layer->next_far);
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
