// Each run starts with the flag down, whatever the last run left.
DEVICE f32 edges(In before, In now, i64 n) { return (f32)((int)now - (n > 0 ? (int)before : 0)); }
