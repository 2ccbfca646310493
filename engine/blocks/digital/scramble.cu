#define scrambled_u8(x, bits) (x ^ bits)
#define scrambled_i16(x, bit) (bit ? -x : x)
#define scrambled_i32(x, bit) (bit ? (i32)-(u32)x : x)
#define scrambled_f32(x, bit) (bit ? -x : x)
#define scrambled_cf32(x, bit) cf(bit ? -x.re : x.re, bit ? -x.im : x.im)

DEVICE Out scramble(In x, u8 bits) { return typed(scrambled, In)(x, bits); }
