// Common to the kernels that multiply COLUMNS streams by a matrix. A group computes SAMPLES outputs of one band of ROWS.

// Of a row's outputs, only those from lo up to hi are stored.
typedef struct {
  u64 out;
  i64 lo, hi;
} Row;

typedef struct {
  i64 lo, hi;
  u64 in[COLUMNS];
  Row rows[BANDS * ROWS];
  In weights[COLUMNS][BANDS * ROWS];
} Batch;

// kernel: weighted_sum
DEVICE Out weighted_sum(INPUTS, i64 n, GLOBAL const In *weights, int columns) {
  Out sum = typed(mul, In)(X0(n), weights[0]);
  for (int column = 1; column < columns; column++) sum = typed2(mac, In, In)(sum, X(column, n), weights[column]);
  return sum;
}
