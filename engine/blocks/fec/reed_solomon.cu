// kernel: transposed. Reads each matrix of a stream column by column. Its rows begin stride elements apart.
DEVICE i64 transposed(u64 n, u32 rows, u32 columns, u32 stride) {
  const u32 i = n % (rows * columns);
  return n / (rows * columns) * (rows * stride) + i % rows * stride + i / rows;
}

// kernel: corrections
DEVICE f32 corrections(u8 count) { return (i8)count; }
