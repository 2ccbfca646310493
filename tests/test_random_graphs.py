"""Random flowgraphs against stock. GOCUDA_SEEDS=FIRST-END runs others than the usual few."""

import os

import pytest
from gnuradio import gocuda

from harness import random_graphs, slow

FIRST, END = map(int, os.environ.get("GOCUDA_SEEDS", "0-40").split("-"))
QUICK = END if "GOCUDA_SEEDS" in os.environ else 6


@pytest.mark.parametrize("seed", [seed if seed < QUICK else slow(seed) for seed in range(FIRST, END)])
def test_a_random_flowgraph_gives_stocks_streams(seed):
    made = random_graphs.design(seed)
    if complaint := random_graphs.failure(made):
        small = random_graphs.shrink(made)
        lines = [random_graphs.failure(small) or complaint, f"{small.flags} {small.pieces}", *map(repr, small.nodes)]
        pytest.fail("\n".join(lines), pytrace=False)


def without_its_oldest_sample(fir):
    fir.set_taps([*fir.taps()[:-1], 0])


def with_late_tags(fir):
    fir.declare_sample_delay(3)


@pytest.mark.parametrize("spoil", [without_its_oldest_sample, with_late_tags])
def test_a_planted_fault_is_caught_and_shrunk_to_its_block(spoil):
    class Spoilt:
        def __getattr__(self, name):
            def make(**arguments):
                block = getattr(gocuda, name)(**arguments)
                spoil(block)
                return block

            return make if name.startswith("fir_filter") else getattr(gocuda, name)

    def filters(made):
        return [node for node in made.nodes if node.case.name.startswith("fir_filter") and node.device != "stock"]

    designs = (random_graphs.design(seed) for seed in range(1000))
    made = next(made for made in designs if len(made.nodes) < 6 and filters(made))
    assert random_graphs.failure(made, Spoilt())
    small = random_graphs.shrink(made, Spoilt())
    assert len(small.nodes) == len(filters(small)) == 1
