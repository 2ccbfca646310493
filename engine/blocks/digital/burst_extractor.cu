// kernel: burst_between
DEVICE i32 burst_between(In count, i32 low, i32 high) { return (i32)count >= low && (i32)count <= high; }

// kernel: burst_both
DEVICE i32 burst_both(i32 a, i32 b) { return a & b; }

// kernel: burst_edge
// Gives 1 where a flag rises, and with falls also where it falls.
DEVICE Out burst_edge(In before, In now, bool falls) { return now > before || (falls && now < before); }

// kernel: burst_elements
// Each element of an item has the item's flag.
DEVICE u8 burst_elements(u8 kept, int element) { return kept; }

// kernel: burst_inside
DEVICE u8 burst_inside(i32 claimed, i64 n, i64 first, i64 end) { return claimed && n >= first && n < end; }
