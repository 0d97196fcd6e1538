"""What timing an MPI call costs the running program."""

import re
import subprocess
from typing import Iterator

from figures import Figure
from programs import Programs, expect

ROUNDS, LIMIT = 10_000, 150


def per_call(programs: Programs, name: str) -> dict[str, float]:
    programs.count(name, ROUNDS)
    listing = subprocess.check_output(
        ["callgrind_annotate", "--inclusive=yes", "--auto=no", "--threshold=100", "counts"],
        cwd=programs.directory, text=True)
    return {f"MPI_{call}": int(count.replace(",", "")) / ROUNDS
            for count, call in re.findall(r"^ *([\d,]+) .*:call_(\w+) \[", listing, re.M)}


def instructions(programs: Programs) -> Iterator[Figure]:
    bare = per_call(programs, "profreduce_mpi_bare")
    timed = per_call(programs, "profreduce_mpi_timed")
    recorded = {region["path"][1]: region["metrics"]["calls"]["sum"]
                for region in programs.regions()[2:]}
    expect(bool(timed) and recorded == dict.fromkeys(timed, ROUNDS + 1) and len(bare) == len(timed),
           f"the calls recorded were {recorded}")
    for name in sorted(timed):
        yield Figure(f"Added to {name}", timed[name] - bare[name], "instr", LIMIT,
                     "of two requests" if name == "MPI_Startall" else "")
