"""Every function of the module that needs no MPI. Fails if an answer is wrong."""

import threading

import profreduce


class Solver:
    @profreduce.function
    def solve(self, value, *, scale):
        """Kept."""
        profreduce.count("items", 2 ** 40)
        return value * scale


@profreduce.region("recursive")
def descend(depth):
    return depth and descend(depth - 1)


def work(place):
    profreduce.adopt(place)
    with profreduce.region("worker"):
        pass


with profreduce.region("before the run"):
    pass
profreduce.init()
began = profreduce.now()
assert Solver().solve(2, scale=3) == 6 and Solver.solve.__doc__ == "Kept."
descend(4)
try:
    with profreduce.region("level", 3), profreduce.region('größe "\udcff"'):
        raise KeyError
except KeyError:
    profreduce.start("level", 3)
    profreduce.stop("level[3]")
assert profreduce.calls("level[3]") == 2
assert 0 < profreduce.last("level[3]") < profreduce.total("level[3]") < profreduce.now() - began

profreduce.pause()
descend(1)
profreduce.resume()
profreduce.stream_start("stream", 0)
profreduce.stream_stop("stream", 0)
profreduce.report()
with profreduce.region("threads"):
    thread = threading.Thread(target=work, args=[profreduce.context()])
    thread.start()
    thread.join()
profreduce.describe("cells", 64)
profreduce.stop("never started")
profreduce.finalize()
