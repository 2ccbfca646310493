// kernel: sign_alone
DEVICE f32 sign_alone(f32 x) { return x > 0 ? 1 : -1; }
