DEVICE Out add(In a, In b) { return typed(add, In)(a, b); }
