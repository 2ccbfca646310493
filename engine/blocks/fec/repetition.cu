DEVICE u8 repetition(u8 bit, int copy) { return bit; }

// kernel: vote
DEVICE u8 vote(INPUTS, i64 n, int voters, int least) {
  int ones = 0;
  for (int i = 0; i < voters; i++) ones += X0(n * voters + i) > 0;
  return ones >= least;
}
