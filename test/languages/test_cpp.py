"""C++ and the compat header, under strict flags in GCC, Clang and nvcc."""

import pytest

from compiling import INCLUDE, LIBRARY, MPI_HEADERS, STRICT, plain_build
from harness import BUILD, SOURCE, needs, tool
from languages.toolchain import HERE, run

pytestmark = plain_build
STANDARDS = [("g++", "c++11", "-O2"), ("g++", "c++20", "-O0"), ("clang++", "c++11", "-O0"),
             ("clang++", "c++17", "-O2"), ("nvcc", "c++17", "-O2")]
each_compiler = pytest.mark.parametrize("setup", STANDARDS, ids=" ".join)


def command(compiler, standard, *flags):
    words = [tool(compiler), f"-std={standard}", INCLUDE, *flags]
    if compiler != "nvcc":
        return words + [*STRICT, "-Wshadow"]
    # Under -pedantic, GCC objects to the line markers that nvcc writes into any CUDA file.
    return words + ["-x", "cu", "-Werror", "all-warnings", "-Xcompiler=-Wall,-Wextra,-Werror"]


def build_and_run(directory, setup, source, disabled=False):
    nvcc_library = [*LIBRARY[:2], f"-Xlinker=-rpath,{BUILD}/lib", "-cudart=none", "-lcudart_static"]
    library = nvcc_library if setup[0] == "nvcc" else LIBRARY
    run(directory, *command(*setup), HERE / source, "-o", "program",
        *(["-DPROF_DISABLE"] if disabled else library))
    return run(directory, directory / "program")


@each_compiler
def test_functions_have_the_same_names_in_every_compiler(tmp_path, setup):
    done = build_and_run(tmp_path, setup, "functions.cpp")
    assert done.stdout == "done\n"
    assert done.calls["ns::Grid::at"] == 2


@each_compiler
def test_strings_and_views_are_names(tmp_path, setup):
    done = build_and_run(tmp_path, setup, "strings.cpp")
    kinds = ["pointer", "string", "view"]
    assert done.stdout == "3 1\n" * 3 + "1\n"
    assert done.calls == {
        **{kind: 3 for kind in kinds}, **{f"{kind}/{kind}[1]": 1 for kind in kinds},
        "n" * 255: 1, "n" * 256: 1, "(unnamed)": 2, "1": 1, "x": 1, "y": 1, "array": 1,
        "fail": 1, "fail/depth 1": 1, "fail/depth 1/level[1]": 1, "caught": 1}
    assert [done.metric(kind, "items")["sum"] for kind in kinds] == [2, 2, 2]
    assert done.summary["metadata"] == {**{kind: "items" for kind in kinds}, "latest": "view"}
    assert not done.warnings("misnested_stop") and not done.warnings("unmatched_stop")


@pytest.mark.parametrize("setup", [STANDARDS[0], STANDARDS[3]], ids=" ".join)
def test_disabled_they_need_no_library_and_build_no_name(tmp_path, setup):
    done = build_and_run(tmp_path, setup, "strings.cpp", disabled=True)
    assert done.stdout == "0 0\n" * 3 + "0\n" and not done.output.exists()


@needs("mpi")
def test_nvcc_takes_all_headers_together(tmp_path):
    headers = [path for path in (SOURCE / "include").rglob("*") if path.is_file()]
    (tmp_path / "all.cpp").write_text(
        "".join(f'#include "{path}"\n' for path in sorted(headers)) +
        "void marked(std::string name) { PROF_INIT_COMM(MPI_COMM_SELF); PROF_START(name) }\n")
    for words in [command("nvcc", "c++17", "-DPROF_DISABLE"),
                  [tool("nvcc"), INCLUDE, "-Xcompiler=" + ",".join(STRICT)]]:
        run(tmp_path, *words, *MPI_HEADERS, "-c", "all.cpp")


@pytest.mark.parametrize("setup", [("gcc", "c99", "-xc"), ("clang", "c11", "-xc"),
                                   ("g++", "gnu++11", "-xc++")], ids=" ".join)
def test_the_fugaku_dialect(tmp_path, setup):
    setup = (*setup, "-fopenmp")
    assert not build_and_run(tmp_path, setup, "fugaku.c", disabled=True).output.exists()
    done = build_and_run(tmp_path, setup, "fugaku.c")
    assert done.calls == {"all": 1, "all/solve": 1, "all/solve/sweep": 3, "all/output": 1}
    assert done.regions["all/solve/sweep"]["threads"] == 3
