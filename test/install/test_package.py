"""An install, moved to another place, serves a project that has never seen our tree."""

import json
import re
import shlex
import shutil

import pytest

from harness import BUILD, CONFIG, FEATURES, SOURCE, needs, regions, unsanitized

pytestmark = unsanitized("a plain program cannot load the library")


@pytest.fixture(scope="module")
def prefix(call, tmp_path_factory):
    top = tmp_path_factory.mktemp("install")
    call("cmake", "--install", BUILD, "--prefix", top / "first")
    shutil.copytree(SOURCE / "test" / "install" / "consumer", top / "consumer")
    return (top / "first").rename(top / "moved here")


def installed(prefix, name):
    [path] = prefix.rglob(name)
    return path


@pytest.fixture(scope="module")
def by_cmake(call, prefix):
    build = prefix.parent / "build"
    call("cmake", "-S", prefix.parent / "consumer", "-B", build, "-G", CONFIG["generator"],
         f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_C_COMPILER={CONFIG['cc']}")
    call("cmake", "--build", build)
    return build / "consumer"


@pytest.fixture(scope="module")
def by_pkg_config(call, prefix):
    flags = call("pkg-config", "--cflags", "--libs", "profreduce",
                 PKG_CONFIG_PATH=installed(prefix, "profreduce.pc").parent)
    call(CONFIG["cc"], prefix.parent / "consumer" / "consumer.c", *shlex.split(flags),
         f"-Wl,-rpath,{installed(prefix, 'libprofreduce.so').parent}", "-o", prefix.parent / "pc")
    return prefix.parent / "pc"


@pytest.mark.parametrize("route", ["by_cmake", "by_pkg_config"])
def test_a_program_builds_and_runs(call, prefix, request, route, tmp_path):
    consumer = request.getfixturevalue(route)
    assert f"=> {prefix}/" in call("ldd", consumer)
    call(consumer, PROF_OUTPUT=tmp_path)
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert regions(summary)["step"]["metrics"]["calls"]["sum"] == 3


@needs("cjson")
def test_the_installed_command_reads_its_profile(call, prefix, by_cmake, tmp_path):
    call(by_cmake, PROF_OUTPUT=tmp_path)
    assert call(prefix / "bin" / "profreduce", tmp_path) == (tmp_path / "summary.txt").read_text()


def test_nothing_points_back_to_where_it_came_from(call, prefix):
    texts = [path.read_text() for kind in ["*.cmake", "*.pc"] for path in prefix.rglob(kind)]
    texts += [call("readelf", "--dynamic", path) for path in prefix.rglob("*.so")]
    for origin in [SOURCE, BUILD, prefix.parent / "first"]:
        assert not any(f"{origin}/" in text for text in texts)


def test_the_library_exports_what_the_headers_declare_and_no_more(call, prefix):
    headers = ["prof.h", "prof_mpi.h"] if "mpi" in FEATURES else ["prof.h"]
    text = "".join(installed(prefix, header).read_text() for header in headers)
    for_bridges = ["record/mpi_calls", "record/mpi_shortcut", "runtime/launcher",
                   "runtime/lifecycle", "bridge/annotations/receiving"]
    text += "".join((SOURCE / f"lib/{header}.h").read_text() for header in for_bridges)
    declared = set(re.findall(r"^PROFR_API [^(]*\b(profr_\w+)\(", text, re.MULTILINE))
    declared |= {"profr_self", "profr_mpi_busy", "profr_mpi_shortcut_open"}  # mpi_shortcut.h's
    exported = call("nm", "--dynamic", "--defined-only", "--format=just-symbols",
                    installed(prefix, "libprofreduce.so"))
    assert "profr_init" in declared and set(exported.split()) == declared
