"""Usage: driver.py LIBRARY [MODULE TO IMPORT]..."""

import ctypes
import importlib
import sys

import profreduce

for module in sys.argv[2:]:
    importlib.import_module(module)
solver = ctypes.CDLL(sys.argv[1])

profreduce.init()
for _ in range(3):
    with profreduce.region("step"):
        solver.solve()
profreduce.finalize()
