"""Builds and runs programs as a user would, against the build tree."""

import functools
import os
import shutil

import pytest

from harness import BUILD, MPICH, SOURCE, Run, environment, mpirun, start, unsanitized

HERE = SOURCE / "test" / "languages"
STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror"]
INCLUDE = f"-I{SOURCE}/include"
LIBRARY = [f"-L{BUILD}/lib", "-lprofreduce", f"-Wl,-rpath,{BUILD}/lib"]

plain_build = unsanitized("a plain program cannot load the library")


def tool(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def python_with(*modules):
    """Debian's interpreter, which sees Debian's packages, or else the first one in PATH."""
    python = "/usr/bin/python3" if os.path.exists("/usr/bin/python3") else tool("python3")
    for module in modules:
        probe = f"import importlib.util as util; exit(not util.find_spec('{module}'))"
        if Run(start([python, "-c", probe], None, environment())).status != 0:
            pytest.skip(f"{python} has no {module}")
    return python


@functools.cache
def mpi4py_has_our_mpi():
    probe = ("import mpi4py; mpi4py.rc.initialize = False; from mpi4py import MPI; "
             "print(MPI.get_vendor()[0])")
    vendor = Run(start([python_with("mpi4py"), "-c", probe], None, environment()))
    assert vendor.status == 0, vendor.stderr
    return ("MPICH" in vendor.stdout) == MPICH


def run(directory, *words, ranks=None, status=0, **settings):
    """Runs a command in `directory`, with any profile in directory/out."""
    output = directory / "out"
    env = environment({"PROF_OUTPUT": output, "PYTHONPATH": BUILD / "python",
                       "PYTHONDONTWRITEBYTECODE": 1, **settings})
    done = Run(start([*(mpirun(ranks) if ranks else []), *words], directory, env), output)
    assert status is None or done.status == status, done.stdout + done.stderr
    return done


def calls(done):
    """The calls of each path, over all ranks and threads."""
    return {path: region["metrics"]["calls"]["sum"] for path, region in done.regions.items()
            if path}
