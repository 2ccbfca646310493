// The eight bits from n on, the first of them highest.
DEVICE u8 access_octet(INPUTS, i64 n) {
  u8 octet = 0;
  UNROLL for (int k = 0; k < 8; k++) octet |= X0(n + k) << (7 - k);
  return octet;
}
