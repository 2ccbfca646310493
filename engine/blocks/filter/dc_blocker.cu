DEVICE Out dc_blocker(In x, In sum, f32 scale) { return typed2(mac, In, f32)(x, sum, -scale); }
