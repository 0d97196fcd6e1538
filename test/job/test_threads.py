"""Real threads on the real clock."""

import re

import pytest

from compiling import INCLUDE, LIBRARY, plain_build
from harness import SOURCE, call, execute, tool, unsanitized
from puppetry import open_regions, play


@plain_build
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_openmp_workers_sit_under_the_region_that_forked_them(tmp_path, compiler):
    call(tool(compiler), "-O2", "-fopenmp", INCLUDE, SOURCE / "test/job/openmp.c", *LIBRARY,
         "-o", tmp_path / "openmp")
    run = execute(tmp_path, "./openmp")
    assert {path: run.metric(path, "calls")["max"] for path in run.regions} == {
        "": 1, "solve": 1, "solve/work": 4, "step": 100, "step/inner": 100, "step/inner/work": 400,
        "step/work": 400, "work": 4, "late": 1, "late/first thread's": 1, "late/work": 3,
        "same name": 1, "same name/work": 9, "nested": 1, "nested/work": 8, "counted": 1}
    assert run.regions["solve/work"]["threads"] == 4 and run.regions["solve"]["threads"] == 1
    wall = run.metric("solve/work")["max"]
    assert 1 <= wall <= run.metric("solve")["max"]
    assert 4 <= run.metric("solve/work", "thread_sum")["max"] <= 4 * wall
    assert run.metric("counted", "items")["max"] == 20
    [warning] = run.warnings("unmatched_stop")
    assert "3 times" in warning["text"]


def peaks(run):
    return [int(size) for size in re.findall(r"VmHWM:\s*(\d+)", run.stdout)]


@pytest.mark.once
@unsanitized("memory grows with every thread")
def test_100000_short_threads_are_all_counted_in_flat_memory(tmp_path):
    run = play(tmp_path, "init short_threads=2000 peak short_threads=98000 peak finalize")
    assert run.metric("short", "calls")["max"] == 100000
    assert len(run.rank_file()["threads"]) <= 3
    before, after = peaks(run)
    assert after - before < 256


@pytest.mark.once
@unsanitized("memory is not the library's own")
def test_millions_of_new_names_are_pooled_in_flat_memory(tmp_path):
    run = play(tmp_path, "init regions=2000 peak regions=2000000 peak finalize",
               PROF_MAX_REGIONS=1000)
    assert len(run.regions) == 1002
    assert run.metric("(other)", "calls")["max"] == 2000000
    assert run.stderr.count("PROF_MAX_REGIONS") == 1
    before, after = peaks(run)
    assert after - before < 256


def test_threads_may_outlive_the_run_and_its_checkpoints(tmp_path):
    run = play(tmp_path, "init stuck_thread=stuck busy_thread=busy short_threads=100 sleep=0.2 "
               "report finalize init sleep=0.05 finalize sleep=0.05", PROF_CHECKPOINT=0.01)
    assert open_regions(run.rank_file())[1] == ["stuck"]
    assert 0.2 <= run.metric("stuck")["max"]
    assert run.metric("stuck", "cpu") is None
    assert run.metric("busy", "calls")["max"] > 1


def test_moving_between_cores_gives_sane_intervals(tmp_path):
    run = play(tmp_path, "init migrate finalize")
    [region] = run.rank_file()["threads"][0]["regions"]
    assert region["calls"] == 200
    assert 0 < region["shortest_ns"] <= region["longest_ns"] <= region["wall_ns"]
    assert region["wall_ns"] <= run.rank_file()["elapsed_ns"]
