DEVICE u8 burst_inside(i32 claimed, i64 n, i64 first, i64 end) { return claimed && n >= first && n < end; }
