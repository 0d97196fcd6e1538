"""Faults planted in a real job."""

import random

import pytest

from cli.profiles import prose
from cli.test_formats import check
from findings.model import gist
from harness import launch, needs, program
from puppetry import assert_command_agrees

pytestmark = [needs("mpi", "cjson"),
              pytest.mark.skipif(not program("planted").exists(), reason="there is no OpenMP")]


def test_three_faults_are_told_apart(tmp_path):
    overloaded, alone, uneven = random.Random(6).sample(range(4), 3)
    run = launch(tmp_path, "planted", overloaded, alone, uneven, ranks=4)
    findings = run.summary["findings"]
    assert gist(findings)[:3] == [("imbalance", "step/solve", overloaded),
                                  ("serial", "step/output", alone),
                                  ("uneven_threads", "step/push", uneven)]
    assert "the others wait in MPI_Allreduce." in findings[0]["text"]
    assert findings[0]["text"] in prose(run.stderr)
    check(run.summary)
    check(run.rank_file())
    assert_command_agrees(run.output)
