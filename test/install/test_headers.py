"""The public headers under strict flags, in each language and compiler."""

import re

import pytest

from compiling import INCLUDE, LIBRARY, MPI_HEADERS, STRICT, plain_build
from harness import SOURCE, call, needs, tool

HERE = SOURCE / "test" / "install"

pytestmark = plain_build
each_family = pytest.mark.parametrize("family", ["gcc", "clang"])
enabled_and_not = pytest.mark.parametrize("switch", ["-UPROF_DISABLE", "-DPROF_DISABLE"])


def compiler(family, standard):
    language = "c++" if "++" in standard else "c"
    name = family if language == "c" else {"gcc": "g++", "clang": "clang++"}[family]
    return [tool(name), f"-std={standard}", *STRICT, "-Wshadow", INCLUDE, "-x", language]


def test_no_macro_is_left_out():
    headers = "".join(path.read_text() for path in SOURCE.glob("include/*/*.h"))
    public = set(re.findall(r"#define (PROF_\w+)", headers))
    used = (HERE / "macros.c").read_text() + (HERE / "macros_mpi.c").read_text()
    assert "PROF_START" in public and public <= set(re.findall(r"PROF_\w+", used))


@enabled_and_not
@pytest.mark.parametrize("optimisation", ["-O0", "-O2"])
@pytest.mark.parametrize("standard", ["c99", "c11", "gnu17", "c++11", "c++20"])
@each_family
def test_macros(tmp_path, family, standard, optimisation, switch):
    call(*compiler(family, standard), optimisation, switch, "-fopenmp", HERE / "macros.c",
         *(LIBRARY if switch.startswith("-U") else []), "-o", tmp_path / "macros")
    assert call(tmp_path / "macros", PROF_OUTPUT=tmp_path / "out") == "done\n"
    assert (tmp_path / "out").exists() == switch.startswith("-U")


@needs("mpi")
@enabled_and_not
@pytest.mark.parametrize("standard", ["c99", "c++11"])
@each_family
def test_mpi_macro(tmp_path, family, standard, switch):
    call(*compiler(family, standard), switch, *MPI_HEADERS,
         "-c", HERE / "macros_mpi.c", "-o", tmp_path / "mpi.o")
    wanted = re.findall(r"\w*profr_\w+", call("nm", "--undefined-only", tmp_path / "mpi.o"))
    assert wanted == (["profr_init_comm"] if switch.startswith("-U") else [])


@each_family
def test_scopes_of_an_inline_function_stay_apart_across_files(tmp_path, family):
    words = [*compiler(family, "c++11"), "-O2", HERE / "shared_inline.cpp"]
    call(*words, "-DSECOND_FILE", "-c", "-o", tmp_path / "second.o")
    call(*words, "-x", "none", tmp_path / "second.o", *LIBRARY, "-o", tmp_path / "both")
    assert call(tmp_path / "both", PROF_OUTPUT=tmp_path / "out") == "2 1\n"
