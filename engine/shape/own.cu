// Like EACH, and counts the lane's own indices in k. What a lane keeps across a BARRIER goes in an array of CEIL_DIV(n, LANES).
// The index is unsigned, so that its quotients are too cheap to keep in registers.
#define OWN(k, i, n) for (u32 k = 0, i = lane; k < CEIL_DIV(n, LANES); k++, i += LANES) if ((n) % LANES == 0 || i < (n))
