"""Runs the examples of the manual."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def examples(page, wanted):
    """Runs a page's first Python example, and those whose text is wanted. Returns the names that they define."""
    first, *others = re.findall(r"^```python\n(.*?)^```", (DOCS / page).read_text(), re.MULTILINE | re.DOTALL)
    names = {}
    for text in (first, *filter(wanted, others)):
        exec(text, names)
    return names
