"""What timing an MPI call costs the running program."""

from typing import Iterator

from figures import Figure
from programs import Programs, expect

ROUNDS, LIMIT = 100_000, 150
LOOPS = {"wait": "MPI_Wait", "exchange": "mean of MPI_Irecv, MPI_Send and MPI_Wait",
         "sendrecv": "MPI_Sendrecv", "start": "mean of two MPI_Start and MPI_Waitall",
         "allreduce": "MPI_Allreduce", "bcast": "MPI_Bcast", "alltoall": "MPI_Alltoall",
         "startall": "mean of MPI_Startall of two, and MPI_Waitall"}


def instructions(programs: Programs) -> Iterator[Figure]:
    for loop, title in LOOPS.items():
        bare, _ = programs.count("profreduce_mpi_bare", loop, ROUNDS)
        timed, done = programs.count("profreduce_mpi_timed", loop, ROUNDS)
        recorded = sum(region["metrics"]["calls"]["sum"] for region in programs.regions()[2:])
        expect(recorded >= done["calls"], f"only {recorded} of {done['calls']} calls were recorded")
        yield Figure(f"Added to a call, {title}", (timed - bare) / done["calls"], "instr", LIMIT)
