"""Seeded mutation, for the parsers that are written in Python."""

import os
import random
import re
import tracemalloc

MEMORY_BYTES = 64 << 20
WORDS = [*b'\0 \xff \xff\xff\xff\xff \xc3\xa9 " \\ - -1 0 1e999 nan'.split(), b"", b"\n", b"9" * 400]


def mutated(seeds, count, words=()):
    """Yields `count` variants of the seeds, which are bytes, each with up to three words or stretches changed."""
    rng, words = random.Random(1), [*WORDS, *words]
    for _ in range(count):
        data = rng.choice(seeds)
        for _ in range(rng.randint(1, 3)):
            start = rng.randint(0, len(data))
            end = start + rng.choice([0, 1, 4, 1 << rng.randrange(12)])
            if rng.random() < 0.5 and (own := list(re.finditer(rb"[\w.]+", data))):
                start, end = rng.choice(own).span()
            old = data[start:end]
            new = rng.choice([rng.randbytes(len(old)), old * 2, *rng.choices(words, k=4)])
            data = data[:start] + new + data[end:]
        yield data


def mutated_texts(seeds, count, words=()):
    """Like `mutated`, for strings. Stray bytes come as they would from a command line or the environment."""
    return map(os.fsdecode, mutated([seed.encode() for seed in seeds], count, [word.encode() for word in words]))


def fuzz(read, inputs, refusal, message=r"[^\n]+\Z"):
    """Checks that `read` takes some inputs and refuses the others in a message, all in little memory."""
    outcomes = set()
    tracemalloc.start()
    try:
        for given in inputs:
            try:
                read(given)
                outcomes.add("taken")
            except refusal as error:
                assert re.match(message, str(error)), given
                outcomes.add("refused")
            except Exception as error:
                raise AssertionError(f"no clear answer to {given!r}") from error
            assert tracemalloc.get_traced_memory()[1] < MEMORY_BYTES, given
    finally:
        tracemalloc.stop()
    assert outcomes == {"taken", "refused"}
