DEVICE Out multiply_matrix(INPUTS, i64 n, GLOBAL const In *row, int columns) {
  Out sum = typed(mul, In)(X0(n), row[0]);
  for (int column = 1; column < columns; column++) sum = typed2(mac, In, In)(sum, X(column, n), row[column]);
  return sum;
}
