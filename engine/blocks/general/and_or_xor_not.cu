// kernel: bitwise
DEVICE Out bitwise(In a, In b) { return (Out)(a OPERATOR b); }
