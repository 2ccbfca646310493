DEVICE Out mute(In x, bool muted) { return muted ? typed(zero, Out)() : x; }
