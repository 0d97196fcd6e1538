"""Runs programs under `profreduce run`."""

from harness import BUILD, COMMAND, execute, unsanitized

WRAPPERS = BUILD / "lib" / "libprofreduce_pmpi.so"
foreign = unsanitized("the library cannot be preloaded into a program built without it")


def job(directory, *words, **options):
    """Executes a command that may start MPI, with mpirun or without."""
    return execute(directory, *words, uses_mpi=True, **options)


def profiled(directory, *words, **options):
    return job(directory, COMMAND, "run", *words, **options)


def traffic_of(run, rank, parent=None):
    """(calls, bytes) of each region just under the top-level one called `parent`, or at the top."""
    regions = run.rank_file(rank)["threads"][0]["regions"]
    [index] = [i for i, region in enumerate(regions)
               if region["name"] == parent and region["parent"] is None] or [None]
    assert (index is None) == (parent is None)
    return {region["name"]: (region["calls"], region["metrics"]["mpi_bytes"])
            for region in regions if region["parent"] == index}
