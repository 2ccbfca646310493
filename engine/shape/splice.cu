DEVICE Out splice(INPUTS, i64 n, i64 lead, i64 origin, i64 stride, i64 listed, GLOBAL const Out *list) {
  i64 round = (u64)(n + lead) / PERIOD, place = (u64)(n + lead) % PERIOD;
  return place < listed ? list[place] : X0(origin + round * stride + place - listed);
}

// kernel: splice_rounds. On a CPU, the list and the input's part of each round get loops of their own, which vectorise.
DEVICE void splice_rounds(INPUTS, i64 n, i64 end) {
  const Params p = PARAMS;
  i64 from = p.origin + (n + p.lead) / PERIOD * p.stride - p.listed;
  for (i64 start = n - (n + p.lead) % PERIOD; start < end; start += PERIOD, from += p.stride) {
    const i64 first = MAX(n - start, 0), last = MIN(end - start, PERIOD), inserted = MIN(p.listed, last);
    INDEPENDENT for (i64 i = first; i < inserted; i++) OUTPUT(start + i, AT(const In, p.list)[i]);
    INDEPENDENT for (i64 i = MAX(first, p.listed); i < last; i++) OUTPUT(start + i, INPUT(from + i));
  }
}

STAGE {
  OPEN_TILE(first, count);
  WITH_CHECKS(splice_rounds(s, checked, first, first + count));
}
