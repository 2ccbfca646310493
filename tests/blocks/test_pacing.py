"""The blocks that skip, pad, repeat or drop items."""

from harness import twin

test_keep_one_in_n = twin("keep_one_in_n", itemsize=8, n=4).follows_stock(types="f", items=5004, refuses={"n": 0})
test_delay = twin("delay", itemsize=8, delay=37).follows_stock(types="c", refuses={"delay": -1})
test_delay_of_vectors = twin("delay", itemsize=6, delay=9001).follows_stock(types="s", inputs=2, outputs=2, brief=True)
