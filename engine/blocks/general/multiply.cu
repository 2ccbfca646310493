DEVICE Out multiply(In a, In b) { return typed(mul, In)(a, b); }
