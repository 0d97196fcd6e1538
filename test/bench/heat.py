"""The heat example as a whole: what profiling costs it, and whether the advice is true."""

import json
import os
import re
import statistics
from typing import Any, Iterator

from figures import Figure
from programs import Programs, expect

PAIRS = 5
STEPS_PER_RANK = 4000
QUICK_JOBS, QUICK_ROUNDS, QUICK_STEPS, REGIONS_A_SECOND = 51, 21, 1000, 100_000


def step_seconds(programs: Programs, name: str, launcher: list[str],
                 *arguments: object) -> list[float]:
    """What the steps took in each of the program's runs."""
    process = programs.start(name, *arguments, under=launcher, OMP_NUM_THREADS="1")
    output = process.communicate()[0]
    expect(process.returncode == 0, f"heat ended with {process.returncode}")
    return [float(seconds) for seconds in re.findall(r"took ([\d.]+) s", output)]


def added_in_one_job(programs: Programs) -> tuple[float, float, float]:
    """The percent that profiling adds, the regions that a rank enters in a second, and the percent
    that the profile owns to."""
    runs = step_seconds(programs, "bare_heat_in_turn", programs.mpirun(2, bind_to="core"),
                        QUICK_ROUNDS, programs.path("heat_disabled.so"),
                        programs.path("heat_profiled.so"), "-b", "-s", QUICK_STEPS)
    disabled, profiled = runs[::2], runs[1::2]
    ratio = statistics.median(2 * between / (before + after)
                              for before, between, after in zip(disabled, profiled, disabled[1:]))
    calls = sum(region["metrics"]["calls"]["mean"] for region in programs.regions())
    expect(calls > 5 * QUICK_STEPS, "not all regions and MPI calls were recorded")
    rank = json.loads((programs.directory / "out" / "rank-000000.json").read_text())
    return (100 * (ratio - 1), calls / statistics.median(profiled),
            100 * rank["overhead_ns"] / rank["elapsed_ns"])


def slow_down(programs: Programs) -> Iterator[Figure]:
    # Where a job's code happens to be loaded favours one build or the other by about 1%.
    percents, rates, stated = zip(*sorted(added_in_one_job(programs) for _ in range(QUICK_JOBS)))
    rate = statistics.median(rates)
    expect(rate >= REGIONS_A_SECOND, f"heat made only {rate:,.0f} regions a second")
    # The places in the sorted figures between which the true median lies, 19 times in 20.
    low = round((QUICK_JOBS - 1) / 2 - 0.98 * QUICK_JOBS ** 0.5)
    yield Figure("Heat, default settings over PROF_DISABLE", statistics.median(percents), "%", 1,
                 f"{percents[low]:.2f} to {percents[-1 - low]:.2f}; {rate:,.0f} regions/s a rank")
    yield Figure("  as the profile states it", statistics.median(stated), "%")


def run_heat(programs: Programs, ranks: int, *mode: str) -> tuple[float, list[Any]]:
    """The run's seconds, and its findings."""
    step_seconds(programs, "profreduce_heat", programs.mpirun(ranks), "-s", STEPS_PER_RANK * ranks,
                 *mode)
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
