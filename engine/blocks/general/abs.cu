// kernel: absolute. The C library has the name abs.
DEVICE Out absolute(In x) { return x < 0 ? typed(sub, In)(0, x) : x; }
