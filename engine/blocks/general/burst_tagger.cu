// kernel: trigger_high
DEVICE u8 trigger_high(i16 trigger) { return trigger > 0; }

// kernel: trigger_edge. 1 at a rise, −1 at a fall, and otherwise 0.
DEVICE f32 trigger_edge(u8 before, u8 now) { return (f32)(now - before); }
