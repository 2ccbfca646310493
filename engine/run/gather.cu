// Copies each job's bytes, so that one download can take them all.

typedef struct {
  u64 from, to, bytes;
} Copy;

STAGE {
  const struct {
    GLOBAL u8 *heap;
  } here = {HEAP}, *s = &here;
  const Copy copy = ((GLOBAL const Copy *)args)[JOB];
  EACH(i, (int)copy.bytes) AT(u8, copy.to)[i] = AT(const u8, copy.from)[i];
}
