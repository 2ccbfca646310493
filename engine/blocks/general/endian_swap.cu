DEVICE u32 reversed_word(u32 x) { return x << 24 | (x & 0xff00) << 8 | (x >> 8 & 0xff00) | x >> 24; }

#define reversed_u8(x) x
#define reversed_i16(x) (i16)((x & 0xff) << 8 | (x >> 8 & 0xff))
#define reversed_i32(x) (i32)reversed_word(x)
#define reversed_u64(x) ((u64)reversed_word((u32)x) << 32 | reversed_word((u32)(x >> 32)))

DEVICE Out endian_swap(In x) { return typed(reversed, In)(x); }
