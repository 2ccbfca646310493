// kernel: null_source
DEVICE Out null_source(void) { return typed(zero, Out)(); }
