"""Whether the saving that a finding promises for the heat example is what balancing it gives."""

import json
import os
import re
import statistics
from typing import Any, Iterator

from figures import Figure
from programs import Programs, expect

PAIRS = 5
STEPS_PER_RANK = 4000


def run_heat(programs: Programs, ranks: int, *mode: str) -> tuple[float, list[Any]]:
    """The run's seconds, and its findings."""
    process = programs.start("profreduce_heat", "-s", STEPS_PER_RANK * ranks, *mode,
                             under=programs.mpirun(ranks), OMP_NUM_THREADS="1")
    process.communicate()
    expect(process.returncode == 0, f"heat ended with {process.returncode}")
    summary = json.loads((programs.directory / "out" / "summary.json").read_text())
    return summary["regions"][0]["metrics"]["wall"]["max"], summary["findings"]


def promised(findings: list[Any], overloaded: int) -> float:
    """The seconds in the first finding's own words."""
    named = [(each["kind"], each.get("path"), each.get("rank")) for each in findings[:1]]
    expect(named == [("imbalance", ["step", "compute"], overloaded)],
           f"the first finding does not name rank {overloaded} in step/compute")
    amount, unit = re.findall(r"could save ([\d.]+) (m?s)", findings[0]["text"])[0]
    return float(amount) / (1000 if unit == "ms" else 1)


def saving(programs: Programs) -> Iterator[Figure]:
    ranks = len(os.sched_getaffinity(0))
    expect(ranks > 1, "one core has no imbalance to cure")
    promises, savings, false_alarms = [], [], 0
    for _ in range(PAIRS):
        uneven, findings = run_heat(programs, ranks)
        promises.append(promised(findings, ranks // 2))
        balanced, findings = run_heat(programs, ranks, "-b")
        savings.append(uneven - balanced)
        false_alarms += any(each["kind"] == "imbalance" for each in findings)
    promise, real = statistics.median(promises), statistics.median(savings)
    expect(real > 0, "the balanced mode saved nothing")
    yield Figure(f"Heat on {ranks} ranks: error of the promised saving",
                 100 * abs(promise - real) / real, "%", 20,
                 f"{promise:.2f} s promised, {real:.2f} s saved")
    yield Figure("  balanced runs that were called uneven", false_alarms, note=f"of {PAIRS}")
