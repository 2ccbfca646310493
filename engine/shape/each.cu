// Computes every element by itself.
STAGE {
  OPEN_TILE(first, count);
  CAREFULLY(EACH(i, count) OUTPUT(first + i));
}
