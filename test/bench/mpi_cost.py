"""What timing an MPI call costs the running program."""

from typing import Iterator

from figures import Figure
from programs import Programs, expect

ROUNDS, LIMIT = 10_000, 150
CALLS = ["Irecv", "Send", "Wait", "Sendrecv", "Startall", "Allreduce", "Bcast", "Alltoall",
         "Allgatherv"]


def instructions(programs: Programs) -> Iterator[Figure]:
    for name in (f"MPI_{call}" for call in CALLS):
        bare, _ = programs.count("profreduce_mpi_bare", name, ROUNDS)
        timed, _ = programs.count("profreduce_mpi_timed", name, ROUNDS)
        recorded = sum(region["metrics"]["calls"]["sum"] for region in programs.regions()
                       if region["path"] == ["loop", name])
        expect(recorded == ROUNDS + 1, f"{recorded} of {ROUNDS + 1} calls were recorded")
        yield Figure(f"Added to {name}", (timed - bare) / ROUNDS, "instr", LIMIT,
                     "of two requests" if name == "MPI_Startall" else "")
