"""PROF_TRACE in real processes."""

import os
import signal
import subprocess

import pytest

from harness import execute, needs, profreduce, program
from puppetry import Playing, files, play
from timeline.events import Timeline, head

pytestmark = needs("cjson")


def test_each_call_is_a_slice_as_long_as_the_profile_says(tmp_path):
    run = play(tmp_path, "init +step +a sleep=0.02 -a +a +a -a -a +skipped +b +c -b -skipped "
               "stuck_thread=stuck +\udcff -\udcff finalize", PROF_TRACE=1, PROF_SKIP="skipped")
    timeline = Timeline(run.output)
    assert timeline.paths() == ["step (open)", "step/a", "step/a", "step/b", "step/b/c",
                                "step/\\xff"]
    assert timeline.paths(thread=1) == ["stuck (open)"]
    traced = sum(each.end - each.start for each in timeline.tracks[0, 0] if each.path == "step/a")
    assert traced / 1e9 == pytest.approx(run.metric("step/a")["sum"], rel=1e-3)
    assert timeline.said == "" and "profreduce timeline" in run.messages[-1]
    assert files(run.output) == ["rank-000000.json", "summary.json", "summary.txt",
                                 "trace-000000.ndjson"]
    for paths in [run.output], run.output.glob("*json"):
        report = profreduce(*paths)
        assert (report.stdout, report.stderr) == ((run.output / "summary.txt").read_text(), "")


def test_a_full_buffer_is_reported_and_leaves_the_totals_exact(tmp_path):
    run = play(tmp_path, "init +outer regions=3000 -outer +late -late finalize", PROF_TRACE=0.05)
    timeline = Timeline(run.output)
    kept = int(0.05 * 2**20) // 24
    assert len(timeline.paths()) == kept and timeline.paths()[:2] == ["outer", "outer/region 3000"]
    assert timeline.marks == [f"calls not traced from here on: {3002 - kept}"]
    assert f": {3002 - kept};" in timeline.said
    assert f"after {kept} calls" in run.warnings("trace_full")[0]["text"]
    assert sum(each["metrics"]["calls"]["sum"] for each in run.summary["regions"][1:]) == 3002


def test_threads_may_go_on_and_each_run_has_its_own_trace(tmp_path):
    run = play(tmp_path, "init short_threads=50 busy_thread=busy finalize init +b -b finalize",
               PROF_TRACE=1)
    first = Timeline(run.output)
    assert sum(first.paths(*track).count("short") for track in first.tracks) == 50
    assert Timeline(run.output / "run-2").paths() == ["b"]


def test_an_untraced_run_leaves_no_trace_and_dates_an_old_one(tmp_path):
    run = play(tmp_path, "init +a -a finalize")
    assert "PROF_TRACE=16" in profreduce("timeline", run.output, status=2).stderr
    play(tmp_path, "init +a -a finalize", PROF_TRACE=1)
    play(tmp_path, "init +a -a finalize")
    assert "of an earlier run" in Timeline(run.output).said


def test_a_trace_that_cannot_be_written_costs_one_message(tmp_path):
    (tmp_path / "out" / "trace-000000.ndjson").mkdir(parents=True)
    run = play(tmp_path, "init +a -a finalize", PROF_TRACE=1, PROF_REPORT="none")
    assert len(run.messages) == 1 and "cannot write the trace" in run.messages[0]
    assert "a" in run.regions and not list(run.output.glob("*.tmp"))


@needs("mpi")
def test_dying_ranks_leave_their_traces(tmp_path):
    job = Playing(tmp_path, "mpi init +step +a -a +b ready hang", ranks=2, PROF_TRACE=1)
    for pid in job.pids.values():
        os.kill(pid, signal.SIGTERM)
    run = job.finish()
    timeline = Timeline(run.output)
    assert timeline.paths(0) == timeline.paths(1) == ["step (open)", "step/a", "step/b (open)"]
    assert all(label.endswith("(SIGTERM)") for label in timeline.labels)
    assert "drift was not measured" in timeline.said


@needs("mpi")
def test_an_absent_rank_holds_nobody_up(tmp_path):
    run = play(tmp_path, "mpi init +a -a 1:await=out/trace-000000.ndjson finalize mpi_end",
               ranks=2, PROF_TRACE=1, PROF_TIMEOUT=0.2)
    assert [len(head(run.output, rank)["clock"]) for rank in range(2)] == [1, 1]


@needs("mpi")
@pytest.mark.parametrize("beginning", ["mpi init", "init mpi"])
def test_clocks_that_differ_by_hours_are_aligned(tmp_path, beginning):
    if subprocess.run("unshare --time --fork true", shell=True, capture_output=True).returncode:
        pytest.skip("time namespaces are not allowed here")
    ahead = [5000, 0, 9000, 9000, 70]
    shift = ('shift=$(echo $0 | cut -d " " -f $((${OMPI_COMM_WORLD_RANK:-$PMI_RANK} + 1))); '
             'exec unshare --time --monotonic $shift --fork "$@"')
    script = f"3:sleep=0.2 {beginning} 1:sleep=0.1 +meet barrier -meet finalize mpi_end"
    run = execute(tmp_path, "sh", "-c", shift, " ".join(map(str, ahead)), program("puppet_mpi"),
                  *script.split(), ranks=5, PROF_TRACE=1)
    error = 0
    for rank, seconds in enumerate(ahead):
        matches = head(run.output, rank)["clock"]
        assert len(matches) == 2
        for match in matches:
            truth = match["own_ns"] + (ahead[0] - seconds) * 10**9
            assert abs(match["reference_ns"] - truth) <= match["error_ns"] < 10**10
            error = max(error, match["error_ns"])
    timeline = Timeline(run.output)
    meetings = [timeline.tracks[rank, 0][0] for rank in range(5)]
    assert max(each.start for each in meetings) <= min(each.end for each in meetings) + 2 * error
    assert "clocks are aligned to within" in timeline.said
