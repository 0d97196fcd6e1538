"""What a region costs in C++, Fortran and Python."""

import subprocess
import sys
from typing import Iterator

from figures import Figure
from programs import Programs, Unavailable, expect
from region_cost import PLAIN, count

PROGRAM = "profreduce_language_pairs"
# Instructions beyond C's: a load of the text, or a test that the site is named, and the budget's
# readings, which move both counts.
ALLOWANCE = 4

PYTHON = """
import profreduce, timeit
profreduce.init()
rounds = timeit.repeat("with profreduce.region('region00000'): pass", "import profreduce",
                       number=1000, repeat=300)
print(min(rounds) / 1000, profreduce.calls("region00000"))
"""


def python_microseconds(programs: Programs) -> float:
    done = subprocess.run([sys.executable, "-B", "-c", PYTHON], cwd=programs.directory, text=True,
                          env={"PYTHONPATH": str(programs.build / "python")}, capture_output=True)
    expect(done.stdout.split()[1:] == ["300000"], f"Python's regions were lost: {done.stderr}")
    return float(done.stdout.split()[0]) * 1e6


def languages(programs: Programs) -> Iterator[Figure]:
    literal, built = (round(count(programs, PLAIN, loop), 1) for loop in ("literal", "built"))
    yield Figure("Pair in C, literal name", literal, "instr")
    yield Figure("  in C++", count(programs, PROGRAM, "literal"), "instr", literal + ALLOWANCE)
    yield Figure("  PROF_FUNCTION in C++", count(programs, PROGRAM, "function"), "instr",
                 literal + ALLOWANCE)
    yield Figure("Pair in C, name built at run time", built, "instr")
    yield Figure("  std::string", count(programs, PROGRAM, "string"), "instr", built + ALLOWANCE)
    yield Figure("  std::string_view", count(programs, PROGRAM, "view"), "instr")
    try:
        yield Figure("  in Fortran", count(programs, PROGRAM, "fortran"), "instr")
    except Unavailable as reason:
        yield Figure("  in Fortran", None, note=str(reason))
    yield Figure("A with block in Python", python_microseconds(programs), "us")
