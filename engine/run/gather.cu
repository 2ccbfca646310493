// Copies each job's bytes, a tile to a group, so that many small pieces can cross the bus as one.

typedef struct {
  u64 from, to;
  i64 bytes, tile;
} Copy;

STAGE {
  OPEN_HEAP;
  const Copy copy = ((GLOBAL const Copy *)args)[JOB];
  const i64 first = GROUP * copy.tile;
  EACH(i, (int)MIN(copy.bytes - first, copy.tile)) AT(u8, copy.to)[first + i] = AT(const u8, copy.from)[first + i];
}
