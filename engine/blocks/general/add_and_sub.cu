// kernel: sub
DEVICE Out sub(In a, In b) { return typed(sub, In)(a, b); }
