STAGE {
  OPEN_TILE(first, count);
  CAREFULLY(EACH(i, WIDTH) AT(In, s->job.state_out)[i] = INPUT((first + count - 1) * WIDTH + i));
}
