// The gain that would bring group n to the reference, or 0 if there is none. The opening groups share theirs.
DEVICE f32 agc3_aim(INPUTS, i64 n, i64 group, i64 opening, f32 reference, f32 most) {
  f32 aim = reference / sqrtf(cnorm(X0(n * group)));
  if (n < opening) {
    f32 sum = 0;
    for (i64 i = 0; i < opening * group; i++) sum += sqrtf(cnorm(X0(i)));
    aim = reference * (opening * group / sum);
    aim = aim > most ? most : aim;
  }
  return aim <= LARGEST_FLOAT ? aim : 0;
}
