DEVICE In overlapped(INPUTS, u64 n, u64 size, u64 hop) { return X0((i64)(n / size * hop + n % size)); }
