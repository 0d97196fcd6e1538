"""Each language's example, copied out of our tree, against an install that has been moved."""

import shlex
import shutil

import pytest

from compiling import installed, moved_install, plain_build
from harness import CONFIG, FEATURES, SOURCE, needs, tool
from languages.toolchain import HERE, mpi4py_has_our_mpi, python_with, run

pytestmark = plain_build
CPP_CALLS = {"grid::Solver::cycle/smooth velocity/level[2]": 1, "grid::Solver::cycle": 2}
each_example = pytest.mark.parametrize("language, source, package, expected", [
    ("cpp", "solver.cpp", "profreduce", CPP_CALLS),
    pytest.param("fortran", "diffuse.f90", "profreduce-fortran", {"step": 50},
                 marks=needs("fortran"))], ids=["cpp", "fortran"])


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    return moved_install(tmp_path_factory.mktemp("languages"))


def directory_of(prefix, name):
    return installed(prefix, name).parent


def by_cmake(prefix, project, directory):
    shutil.copytree(project, directory / "project")
    run(directory, "cmake", "-S", "project", "-B", ".", "-G", CONFIG["generator"],
        f"-DCMAKE_PREFIX_PATH={prefix}", FC=CONFIG["fc"])
    run(directory, "cmake", "--build", ".")


def check(prefix, program, expected):
    assert f"=> {prefix}/" in run(program.parent, "ldd", program).stdout
    assert expected.items() <= run(program.parent, program).calls.items()


def by_pkg_config(prefix, directory, package, compiler, *sources):
    flags = run(directory, "pkg-config", "--cflags", "--libs", package,
                PKG_CONFIG_PATH=directory_of(prefix, f"{package}.pc")).stdout
    run(directory, compiler, *(shutil.copy(source, directory) for source in sources),
        *shlex.split(flags), f"-Wl,-rpath,{directory_of(prefix, 'libprofreduce.so')}")
    return directory / "a.out"


@each_example
def test_by_cmake(prefix, tmp_path, language, source, package, expected):
    by_cmake(prefix, SOURCE / "examples" / language, tmp_path)
    check(prefix, (tmp_path / source).with_suffix(""), expected)


@each_example
def test_by_pkg_config(prefix, tmp_path, language, source, package, expected):
    compiler = CONFIG["fc"] if language == "fortran" else tool("c++")
    example = SOURCE / "examples" / language / source
    check(prefix, by_pkg_config(prefix, tmp_path, package, compiler, example), expected)


def test_fortran_from_the_installed_source(prefix, tmp_path):
    program = by_pkg_config(prefix, tmp_path, "profreduce", tool("gfortran"),
                            prefix / "include/profreduce/profreduce.f90",
                            SOURCE / "examples/fortran/diffuse.f90")
    check(prefix, program, {"step": 50})


def run_python(prefix, directory, *words, **options):
    return run(directory, python_with(), *words,
               PYTHONPATH=directory_of(prefix, "py.typed").parent, **options)


@pytest.mark.parametrize("with_command", [True, False])
def test_python(prefix, tmp_path, with_command):
    if not with_command:
        prefix = shutil.copytree(prefix, tmp_path / "copy", symlinks=True,
                                 ignore=shutil.ignore_patterns("bin"))
    example = shutil.copy(SOURCE / "examples/python/primes.py", tmp_path)
    done = run_python(prefix, tmp_path, example)
    assert f"digits[6]/sieve {done.metric('digits[6]/sieve')['max']} seconds\n" in done.stdout
    maps = run_python(prefix, tmp_path, "-c", "import profreduce; profreduce.now(); "
                      "print(open('/proc/self/maps').read())").stdout
    assert f"{directory_of(prefix, 'libprofreduce.so')}/libprofreduce.so" in maps


@needs("fortran")
def test_a_python_driver_a_cpp_solver_and_a_fortran_kernel_nest(prefix, tmp_path):
    with_mpi = "mpi" in FEATURES and mpi4py_has_our_mpi()
    ranks, modules = (2, ["mpi4py.MPI"]) if with_mpi else (None, [])
    by_cmake(prefix, HERE / "mixed", tmp_path)
    done = run_python(prefix, tmp_path, "project/driver.py", tmp_path / "libsolver.so", *modules,
                      ranks=ranks)
    steps = 3 * (ranks or 1)
    assert done.calls == {"step": steps, "step/flow::Solver::solve": steps,
                          "step/flow::Solver::solve/kernel": 2 * steps}
