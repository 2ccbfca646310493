// Copies the job's last row into the state.
STAGE {
  OPEN_TILE(first, count);
  WITH_CHECKS(EACH(i, WIDTH) AT(In, s->job.state_out)[i] = INPUT((first + count - 1) * WIDTH + i));
}
