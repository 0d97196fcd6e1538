#!/usr/bin/env python3
"""The command and the merge at scale. Exits 1 if a target is missed.

Needs jq, GNU time, the targets profreduce_command and bench_scale, and 2 GB in the temporary
directory.
"""

import argparse
import json
import pathlib
import subprocess
import sys
import tempfile
from typing import NamedTuple

MIB = 1 << 20


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    mebibytes: float


def measure(words: list[str], directory: pathlib.Path) -> Cost:
    """The best of three runs. A child of this process would start with Python's peak memory."""
    costs = []
    for _ in range(3):
        run = subprocess.run(["time", "--format", "%e %U %S %M", *words], cwd=directory, text=True,
                             stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
        seconds, user, system, kibibytes = map(float, run.stderr.split()[-4:])
        costs.append(Cost(seconds, user + system, kibibytes / 1024))
    return min(costs)


def verdict(claim: str, holds: bool) -> bool:
    print(f"  {'met' if holds else 'MISSED'}: {claim}", flush=True)
    return holds


def read_files(build: pathlib.Path, ranks: int, metrics: str, with_jq: bool) -> tuple[Cost, bool]:
    with tempfile.TemporaryDirectory() as name:
        directory = pathlib.Path(name)
        subprocess.run([build / "test/bin/bench_scale", "write", name, str(ranks), metrics],
                       check=True)
        size = sum(path.stat().st_size for path in directory.iterdir())
        ours = measure([str(build / "bin/profreduce"), "--strict", "."], directory)
        print(f"{ranks:,} files of 100 regions ({metrics}, {size / MIB:.0f} MiB): "
              f"{ours.seconds:.2f} s, {ours.mebibytes:.1f} MiB", flush=True)
        if not with_jq:
            return ours, True
        jq = measure(["sh", "-c", "cat *.json | jq empty"], directory)
    return ours, all([
        verdict(f"faster than cat *.json | jq empty ({jq.seconds:.2f} s)",
                ours.seconds < jq.seconds),
        verdict("under 100 MiB", ours.mebibytes < 100)])


def simulate(build: pathlib.Path, *arguments: str) -> dict[str, float]:
    run = subprocess.run([str(build / "test/bin/bench_scale"), *arguments], check=True,
                         stdout=subprocess.PIPE)
    figures: dict[str, float] = json.loads(run.stdout)
    return figures


def merge_in_one_process(build: pathlib.Path, ranks: int) -> None:
    took = simulate(build, "merge", str(ranks))
    at_root = took["summarizing"] + took["text"] + took["json"]
    print(f"{took['ranks']:,} simulated ranks of 100 regions, merged in one process: "
          f"{took['merging']:.1f} s of CPU\n"
          f"  prediction for a real job, not a measurement: {took['longest_chain'] + at_root:.2f} s"
          f" of CPU ({took['longest_chain']:.2f} s up the tree, {at_root:.2f} s for the summary),\n"
          f"  and the time for rank 0 to receive {took['root_bytes'] / MIB:.0f} MiB and to store "
          f"{took['json_bytes'] / MIB:.0f} MiB")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=pathlib.Path, help="the build directory")
    parser.add_argument("--ranks", type=int, default=10000,
                        help="rank files to start with; 10 and 100 times as many ranks follow")
    options = parser.parse_args()
    build, ranks = options.build.resolve(), options.ranks

    took = simulate(build, "report", "10000")
    print(f"Writing a summary of 10,000 regions: text {took['text'] * 1e3:.0f} ms, "
          f"JSON {took['json'] * 1e3:.0f} ms")
    _, met = read_files(build, ranks, "rusage", with_jq=True)
    small, also_met = read_files(build, ranks, "wall", with_jq=True)
    large, _ = read_files(build, 10 * ranks, "wall", with_jq=False)
    growth = large.cpu_seconds / max(small.cpu_seconds, 0.01)
    per_rank = (large.mebibytes - small.mebibytes) * MIB / (9 * ranks)
    scaled = [verdict(f"linear: 10 x the ranks take {growth:.1f} x the CPU time", growth < 15),
              verdict(f"still under 100 MiB, at {per_rank:.0f} B a rank", large.mebibytes < 100)]
    merge_in_one_process(build, 100 * ranks)
    return 0 if all([met, also_met, *scaled]) else 1


if __name__ == "__main__":
    sys.exit(main())
