// A map on one lane, with its count compiled in.
STAGE {
  OPEN_TILE(first, count);
  IN_RUNS(i, first, count, OUTPUT(first + i, APPLY(INPUT(first + i))));
}
