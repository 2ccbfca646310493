// A recurrence on one lane.

#if WIDTH == 1

#define BATCH 1024

// The fused maths on either side gets loops of its own, which vectorise.
STAGE {
  OPEN_TILE(first, count);
  Rule rule = rule_of(s);
  Carry state = *AT(const Carry, s->job.state_in);
  for (int done = 0; done < count; done += BATCH) {
    In batch[BATCH];
    int length = MIN(BATCH, count - done);
    WITH_CHECKS(EACH(i, length) batch[i] = INPUT(first + done + i));
    for (int i = 0; i < length; i++) batch[i] = advance(&rule, &state, batch[i]);
    WITH_CHECKS(EACH(i, length) OUTPUT(first + done + i, batch[i]));
  }
  *AT(Carry, s->job.state_out) = state;
}

#else

// Going along the rows vectorises.
STAGE {
  OPEN_TILE(first, count);
  Rule rule = rule_of(s);
  Carry *states = AT(Carry, s->job.state_out);
  EACH(column, WIDTH) states[column] = AT(const Carry, s->job.state_in)[column];
  for (int done = 0, run; done < count; done += run) {
    int left = (int)((first + done) % WIDTH);
    run = MIN(count - done, WIDTH - left);
    WITH_CHECKS(EACH(i, run) {
      In y = advance(&rule, states + left + i, INPUT(first + done + i));
      OUTPUT(first + done + i, y);
    });
  }
}

#endif
