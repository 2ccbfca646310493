// A recurrence on one lane. The fused maths on either side gets loops of its own, which vectorise.

#define BATCH 1024

STAGE {
  OPEN_TILE(first, count);
  State state[ORDER];
  Tap taps[TAPS];
  for (int k = 0; k < ORDER; k++) state[k] = AT(const State, s->job.state_in)[k];
  for (int k = 0; k < TAPS; k++) taps[k] = AT(const Tap, PARAMS.taps)[k];
  for (int done = 0; done < count; done += BATCH) {
    In batch[BATCH];
    int length = MIN(BATCH, count - done);
    CAREFULLY(EACH(i, length) batch[i] = INPUT(first + done + i));
    for (int i = 0; i < length; i++) batch[i] = STEP(batch[i], state, taps);
    CAREFULLY(EACH(i, length) OUTPUT(first + done + i, batch[i]));
  }
  for (int k = 0; k < ORDER; k++) AT(State, s->job.state_out)[k] = state[k];
}
