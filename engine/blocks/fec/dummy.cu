// kernel: hard_decision
DEVICE u8 hard_decision(f32 x) { return x >= 0; }
