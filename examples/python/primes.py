"""Counts primes, and reads its own profile. Under mpirun, import mpi4py's MPI before init."""

import os

import profreduce


@profreduce.function
def sieve(limit: int) -> bytearray:
    is_prime = bytearray([0, 0]) + bytearray([1]) * (limit - 2)
    for factor in range(2, int(limit ** 0.5) + 1):
        is_prime[factor * factor::factor] = bytes(len(range(factor * factor, limit, factor)))
    return is_prime


output = os.environ.setdefault("PROF_OUTPUT", "prof-primes")
profreduce.init()
for digits in range(4, 7):
    with profreduce.region("digits", digits):
        print(sum(sieve(10 ** digits)), "primes of up to", digits, "digits")
profreduce.finalize()

for row in profreduce.load(output):  # or pandas.DataFrame(profreduce.load(output))
    if row["metric"] == "wall" and row["name"] == "sieve":
        print(row["path"], row["max"], row["unit"])
