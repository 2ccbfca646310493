DEVICE In sum_of(In a, In b) { return typed(add, In)(a, b); }
