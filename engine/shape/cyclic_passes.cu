// Gives a tile pass by pass through the list. Within a pass the elements are consecutive, so a CPU reads them as vectors,
// and computes the ops after this one as vectors too.

STAGE {
  OPEN_TILE(first, count);
  const i64 length = PARAMS.length;
  for (i64 done = 0, place = (first + PARAMS.first) % length; done < count; done += length - place, place = 0) {
    GLOBAL const Out *from = AT(const Out, PARAMS.list) + place;
    const int pass_count = (int)MIN(count - done, length - place);
    IN_RUNS(i, first + done, pass_count, OUTPUT(first + done + i, from[i]));
  }
}
