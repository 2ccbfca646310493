// Silence stays silent, though the input be NaN.
DEVICE Out enveloped(In x, f32 envelope) {
  return envelope > 0 ? typed2(mac, In, f32)(typed(zero, In)(), x, envelope) : typed(zero, In)();
}
