// kernel: burst_between
DEVICE i32 burst_between(In count, i32 low, i32 high) { return (i32)count >= low && (i32)count <= high; }

// kernel: burst_edge. 1 at a rising edge of a flag, and if falls is set at a falling edge too.
DEVICE Out burst_edge(In before, In now, bool falls) { return now > before || (falls && now < before); }

// kernel: burst_elements. Repeats an item's flag for each of its elements.
DEVICE u8 burst_elements(u8 kept, int element) { return kept; }

// kernel: burst_inside
DEVICE u8 burst_inside(i32 claimed, i64 n, i64 first, i64 end) { return claimed && n >= first && n < end; }
