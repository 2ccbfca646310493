// The packet's detail is the place of its mark, or −1.
DEVICE void plateau_detector(PACKET) {
  const int mark = (int)DETAILS[0];
  EACH_OUTPUT(i) PUT(i, (u8)(i == mark));
}

// kernel: reaches
DEVICE u8 reaches(f32 x, f32 threshold) { return x >= threshold; }
