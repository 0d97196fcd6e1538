"""A benchmark passes only with every target measured and met."""

import runpy

import pytest

from harness import SOURCE

Figure = runpy.run_path(SOURCE / "test" / "bench" / "figures.py")["Figure"]


@pytest.mark.parametrize("value, limit, verdict, fails", [
    (70, 70, "ok", False),
    (70.01, 70, "MISS", True),
    (float("nan"), 70, "MISS", True),
    (1, 0, "MISS", True),
    (None, 70, "not measured", True),
    (390, None, "", False),
    (None, None, "not measured", False),
])
def test_verdict(value, limit, verdict, fails):
    figure = Figure("pair", value, "instr", limit)
    assert (figure.verdict, figure.fails) == (verdict, fails)
