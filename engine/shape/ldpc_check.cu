// One parity check, by min-sum with a correction from its three weakest inputs. An input is a bit's posterior less the message
// that this check last sent it.

// Messages stay well below SURE, so that taking one back cannot undo a saturated posterior.
#define LOUDEST 63

// Takes in an input. The sign of `signs` is the parity so far, and the others are the least magnitudes, in order.
DEVICE void hear(Small input, Small *signs, Small *first, Small *second, Small *third) {
  const Small size = input < 0 ? -input : input, above_first = greater(size, *first);
  *signs ^= input;
  *third = lesser(*third, greater(above_first, *second));
  *second = lesser(*second, above_first);
  *first = lesser(*first, size);
}

// The magnitude of the exclusive or of two bits. It is min(a, b) − g(|a − b|) + g(a + b), where g(x) = ln(1 + exp(−x)).
// The parabola CURVATURE · (REACH − x)² / 1024 stands for g.
#define REACH 20
#define CURVATURE 11
DEVICE Small box_plus(Small a, Small b) {
  const Small least = lesser(a, b), rest = REACH - greater(a, b), apart = greater(rest + least, 0), together = greater(rest - least, 0);
  return least - ((Small)((apart * apart - together * together) * CURVATURE + 512) >> 10);
}

// Turns the second and third magnitudes into those of the messages: to the weakest bit, and to the others.
DEVICE void weigh(Small first, Small *second, Small *third) {
  const Small rest = box_plus(*second, *third);
  *second = lesser(rest, LOUDEST), *third = lesser(box_plus(first, rest), LOUDEST);
}

// Returns a bit's new posterior. The message to keep is what that has gained on the input: less than was sent, if it saturates.
DEVICE Small answer(Small input, Small signs, Small first, Small to_weakest, Small to_others) {
  const Small size = input < 0 ? -input : input, message = size == first ? to_weakest : to_others;
  return saturated(input + ((Small)(input ^ signs) < 0 ? (Small)-message : message));
}
