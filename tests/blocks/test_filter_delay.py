"""The filter with a matching delay."""

from harness import summing, taps, twin

SUMS = vars(summing(32))

test_one_input = twin("filter_delay_fc", taps=taps(31)).follows_stock(types="fcf", refuses={"taps": []}, **SUMS)
test_two_inputs_and_an_even_length = twin("filter_delay_fc", taps=taps(32)).follows_stock(types="fcf", inputs=2, **SUMS)
