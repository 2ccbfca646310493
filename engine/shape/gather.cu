DEVICE Out gather(INPUTS, u64 n, u64 ways, u64 run) {
  int way = (int)(n / run % ways);
  i64 i = n / (run * ways) * run + n % run;
  return X(way, i);
}
