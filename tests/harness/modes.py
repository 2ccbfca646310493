"""Switches: the engine's debug flags, and the mark of what only --all runs."""

import os
from unittest import mock

import pytest


def debug(*flags):
    """Returns a context in which flowgraphs start with these flags added to GOCUDA_DEBUG."""
    return mock.patch.dict(os.environ, GOCUDA_DEBUG=",".join([os.environ["GOCUDA_DEBUG"], *flags]))


def slow(*values):
    """Returns one row of a parametrization that runs only with --all."""
    return pytest.param(*values, marks=pytest.mark.slow)
