DEVICE Out sample_and_hold(u64 latest) {
  union { u32 bits; Out value; } sample = {(u32)latest};
  return sample.value;
}

// kernel: sample_and_hold_take
// Bit 32 tells a sample of zero from no sample, which is the scan's identity.
DEVICE u64 sample_and_hold_take(In x, u8 ctrl) {
  union { u32 bits; In value; } sample = {0};
  sample.value = x;
  return ctrl ? (u64)1 << 32 | sample.bits : 0;
}

// kernel: sample_and_hold_latest
DEVICE u64 sample_and_hold_latest(u64 earlier, u64 later) { return later ? later : earlier; }
