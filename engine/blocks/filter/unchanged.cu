DEVICE Out unchanged(In x) { return x; }
