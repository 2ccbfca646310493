// Copies each job's bytes, so that one download can take them all.

typedef struct {
  u64 from, to, bytes;
} Parcel;

STAGE {
  const struct {
    GLOBAL u8 *heap;
  } here = {HEAP}, *s = &here;
  const Parcel parcel = ((GLOBAL const Parcel *)args)[JOB];
  EACH(i, (int)parcel.bytes) AT(u8, parcel.to)[i] = AT(const u8, parcel.from)[i];
}
