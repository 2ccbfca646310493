DEVICE f32 power(In x) { return cnorm(typed2(cast, cf32, In)(x)); }
