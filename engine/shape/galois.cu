// Arithmetic in GF(2^DEGREE), by the tables of a Galois. A sum is an exclusive or.

#define ORDER ((1u << DEGREE) - 1)
typedef unsigned short Element;

// Returns α to any power below 2^(2·DEGREE).
DEVICE u32 gf_power(const Stage *s, u32 exponent) { return AT(const Element, PARAMS.powers)[(exponent & ORDER) + (exponent >> DEGREE)]; }
DEVICE u32 gf_log(const Stage *s, u32 x) { return AT(const Element, PARAMS.logs)[x]; }

// Returns x · α^exponent.
DEVICE u32 gf_scaled(const Stage *s, u32 x, u32 exponent) { return x == 0 ? 0 : gf_power(s, gf_log(s, x) + exponent); }
DEVICE u32 gf_times(const Stage *s, u32 a, u32 b) { return a == 0 || b == 0 ? 0 : gf_power(s, gf_log(s, a) + gf_log(s, b)); }
