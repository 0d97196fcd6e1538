"""Runs programs under `profreduce run`, and builds them with MPI's own compilers."""

import pathlib
import shutil
import subprocess

import pytest
from harness import BUILD, COMMAND, CONFIG, Run, environment, mpirun, start, unsanitized

WRAPPERS = BUILD / "lib" / "libprofreduce_pmpi.so"
foreign = unsanitized("the library cannot be preloaded into a program built without it")


def job(directory, *words, ranks=None, status=0, **settings):
    """Runs any command, under mpirun if `ranks` is given, with its profile in directory/out."""
    env = environment({"PROF_OUTPUT": directory / "out", **settings}, uses_mpi=True)
    run = Run(start((mpirun(ranks) if ranks else []) + list(words), directory, env),
              directory / "out")
    assert status is None or run.status == status, run.stderr
    return run


def profiled(directory, *words, **options):
    return job(directory, COMMAND, "run", *words, **options)


def compile_with(compiler, *arguments):
    if not shutil.which(compiler):
        pytest.skip(f"there is no {compiler}")
    subprocess.run([compiler, *map(str, arguments)], check=True)


def fortran_compiler():
    mpicc = pathlib.Path(CONFIG["mpicc"])
    return str(mpicc.with_name(mpicc.name.replace("mpicc", "mpif90")))


def traffic_of(run, rank, parent=None):
    """(calls, bytes) of each region just under the top-level one called `parent`, or at the top."""
    regions = run.rank_file(rank)["threads"][0]["regions"]
    [index] = [i for i, region in enumerate(regions)
               if region["name"] == parent and region["parent"] is None] or [None]
    assert (index is None) == (parent is None)
    return {region["name"]: (region["calls"], region["metrics"]["mpi_bytes"])
            for region in regions if region["parent"] == index}
