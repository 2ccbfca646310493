"""Every twin is tested, and goes by every name that stock has for its block."""

import importlib
from pathlib import Path

from gnuradio import gocuda

from harness import catalogue

PUBLIC = {name: getattr(gocuda, name) for name in gocuda.__all__}
TWINS = {name: found for name, found in PUBLIC.items() if isinstance(found, type) and hasattr(found, "stock")}


def test_every_twin_has_a_case():
    covered = {TWINS[name] for test in catalogue.tests() for name in test.twins}
    assert covered
    assert [name for name, twin in TWINS.items() if twin not in covered] == []


def test_every_block_that_stock_lacks_is_made_by_a_test():
    text = "".join(path.read_text() for path in Path(__file__).parents[1].glob("blocks/test_*.py"))
    assert [name for name, found in PUBLIC.items() if getattr(found, "_own", "") and f"gocuda.{name}" not in text] == []


def test_every_stock_name_of_a_block_leads_to_its_twin():
    for twin in TWINS.values():
        module, _, name = twin.stock.rpartition(".")
        names = vars(importlib.import_module(f"gnuradio.{module}"))
        aliases = [alias for alias, block in names.items() if name in names and block is names[name]]
        assert {alias: TWINS.get(alias) for alias in aliases} == dict.fromkeys(aliases, twin)
