// A layer on the CPU: one lane takes a slot at a time, with the rows side by side in its vectors. All posteriors are far.

// Copies the posteriors of a slot into the order of its rows.
DEVICE void gather(const Frame *f, GLOBAL const Layer *layer, int k, i8 *values) {
  if (LISTED) {
    EACH(row, layer->rows) values[row] = f->far[f->lists[layer->first_message + k * STRIDE + row]];
    return;
  }
  const Circulant c = layer->circulant[k];
  __builtin_memcpy(values, f->far + c.base + c.shift, SIZE - c.shift);
  __builtin_memcpy(values + SIZE - c.shift, f->far + c.base, c.shift);
}

DEVICE void scatter(const Frame *f, GLOBAL const Layer *layer, int k, const i8 *values) {
  if (LISTED) {
    for (int row = 0, rows = layer->rows; row < rows; row++) f->far[f->lists[layer->first_message + k * STRIDE + row]] = values[row];
    f->far[0] = SURE;
    return;
  }
  const Circulant c = layer->circulant[k];
  __builtin_memcpy(f->far + c.base + c.shift, values, SIZE - c.shift);
  __builtin_memcpy(f->far + c.base, values + SIZE - c.shift, c.shift);
}

// So many slots stay gathered between the two passes. A longer row is gathered twice.
#define HELD (SLOTS <= MOST_HELD ? SLOTS : 1)

DEVICE void update_layer(const Frame *f, GLOBAL const Layer *layer) {
  const int slots = layer->far;
  i8 *messages = f->messages + layer->first_message;
  SHARED i8 held[HELD][STRIDE];
  SHARED Small signs[STRIDE], first[STRIDE], second[STRIDE], third[STRIDE];
  EACH(row, STRIDE) signs[row] = 0, first[row] = second[row] = third[row] = SURE;
  for (int k = 0; k < slots; k++) {
    const i8 *sent = messages + k * STRIDE;
    i8 *values = held[k % HELD];
    gather(f, layer, k, values);
    EACH(row, STRIDE) hear(values[row] - sent[row], signs + row, first + row, second + row, third + row);
  }
  EACH(row, STRIDE) weigh(first[row], second + row, third + row);
  for (int k = 0; k < slots; k++) {
    i8 *sent = messages + k * STRIDE, *values = held[k % HELD];
    if (HELD < SLOTS) gather(f, layer, k, values);
    EACH(row, STRIDE) {
      const Small input = values[row] - sent[row], value = answer(input, signs[row], first[row], second[row], third[row]);
      sent[row] = (i8)(value - input), values[row] = (i8)value;
    }
    scatter(f, layer, k, values);
  }
}

DEVICE bool layer_fails(const Frame *f, GLOBAL const Layer *layer) {
  SHARED i8 signs[STRIDE] = {0}, values[STRIDE] = {0};
  for (int k = 0; k < layer->far; k++) {
    gather(f, layer, k, values);
    EACH(row, STRIDE) signs[row] ^= values[row];
  }
  i8 any = 0;
  for (int row = 0; row < STRIDE; row++) any |= signs[row];
  return any < 0;
}
