"""profreduce timeline, on traces made to order."""

import json
import subprocess

import pytest

from cli.profiles import AWKWARD, SECOND
from harness import COMMAND, needs, profreduce
from timeline.events import Timeline

pytestmark = needs("cjson")


def trace(directory, rank, calls, clock=((0, 0, 0),), ranks=2, run=None, **more):
    """`clock` lists own time, rank 0's time and the error."""
    head = {"format": "profreduce-trace", "version": 1, "rank": rank, "status": "complete",
            "run": {"id": "made", "ranks": ranks, "start_time": 100, **(run or {})},
            "elapsed_ns": 1, "start_ns": 0, "start_unix_ns": 0,
            "clock": [dict(zip(("own_ns", "reference_ns", "error_ns"), each)) for each in clock],
            **more}
    lines = [head, {"thread": 0, "calls": calls}, {"end": True}]
    path = directory / f"trace-{rank:06}.ndjson"
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def times(timeline, rank):
    return [(each.start, each.end) for each in timeline.tracks[rank, 0]]


def test_offset_and_drift_are_taken_out(tmp_path):
    trace(tmp_path, 0, [["a", 0, 50 * SECOND, SECOND]], [(0, 0, 0), (100 * SECOND,) * 2 + (0,)])
    # This clock is 7 s ahead, and gains a thousandth.
    trace(tmp_path, 1, [["a", 0, 50_050_000_000, 1_001_000_000]], start_ns=7 * SECOND,
          clock=[(7 * SECOND, 0, 2000), (107_100_000_000, 100 * SECOND, 3000)])
    timeline = Timeline(tmp_path)
    assert times(timeline, 0) == times(timeline, 1) == [(50 * SECOND, 51 * SECOND)]
    assert timeline.said == "profreduce: clocks are aligned to within 3.00 us\n"


def test_noise_between_close_matches_is_not_taken_for_drift(tmp_path):
    trace(tmp_path, 0, [["a", 0, 0, 5]])
    trace(tmp_path, 1, [["a", 0, 0, 5]],
          [(SECOND, SECOND + 900, 1000), (SECOND + 10**5, SECOND + 10**5, 10)])
    timeline = Timeline(tmp_path)
    assert times(timeline, 0) == times(timeline, 1) == [(0, 5)]


def test_clocks_that_never_met_go_by_the_time_of_day(tmp_path):
    trace(tmp_path, 0, [["a", 0, 0, 5]], clock=[], start_unix_ns=9000)
    trace(tmp_path, 1, [["a", 0, 0, 5]], start_unix_ns=2000)
    timeline = Timeline(tmp_path)
    assert (times(timeline, 0), times(timeline, 1)) == ([(7000, 7005)], [(0, 5)])
    assert "never compared" in timeline.said


def test_slices_nest_though_the_clock_went_back(tmp_path):
    trace(tmp_path, 0, [["a", 0, 10, 20], ["b", 1, 5, 10], ["c", 7, 11, 1], ["d", 1, 12, 50],
                        ["e", 0, 25, 10]], ranks=1)
    assert times(Timeline(tmp_path), 0) == [(10, 30), (10, 15), (11, 12), (15, 30), (30, 35)]


def test_names_stay_text(tmp_path):
    trace(tmp_path, 0, [[name, 0, i, 1] for i, name in enumerate(AWKWARD)], host='"\n', ranks=1)
    timeline = Timeline(tmp_path)
    assert (timeline.paths(), timeline.labels) == (AWKWARD, ['rank 0 on "\n'])


def test_the_rest_is_merged_and_each_gap_is_named(tmp_path):
    call = [["a", 0, 0, 5]]
    good = trace(tmp_path, 0, call, ranks=8)
    good.write_bytes(b"\xef\xbb\xbf" + good.read_bytes().replace(b"\n", b"\r\n"))
    cut = trace(tmp_path, 1, call, ranks=8)
    cut.write_text(cut.read_text().replace('{"end": true}\n', ""))
    trace(tmp_path, 2, [["a", 128, 0, 5]], ranks=8)
    trace(tmp_path, 3, call, ranks=8, version=2)
    trace(tmp_path, 4, call, ranks=8, run={"id": "old", "start_time": 99})
    trace(tmp_path, 6, [{"name": "a"}], ranks=8)
    (tmp_path / "trace-000007.ndjson").write_text("")
    timeline = Timeline(tmp_path, good)
    assert list(timeline.tracks) == [(0, 0), (1, 0)]
    for cause in ("truncated", "depth", "version 2", "older runs: 1", "is not [name", "empty",
                  "repeat a rank: 1", "no trace from 4 of 8 ranks: 3-5, 7"):
        assert cause in timeline.said


@pytest.mark.parametrize("arguments, cause", [
    ("", "give a traced run"), ("{0}/absent", "No such file"), ("{0} -o /dev/full", "No space"),
    ("{0} -o {0}/trace-000000.ndjson", "would overwrite"), ("{0} --frob", "--frob")])
def test_trouble_is_named_and_fails(tmp_path, arguments, cause):
    trace(tmp_path, 0, [["a", 0, 0, 5]], ranks=1)
    assert cause in profreduce("timeline", *arguments.format(tmp_path).split(), status=2).stderr


def test_a_closed_pipe_ends_quietly(tmp_path):
    trace(tmp_path, 0, [["a", 0, i, 1] for i in range(20000)], ranks=1)
    with subprocess.Popen([COMMAND, "timeline", tmp_path], stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE) as process:
        assert process.stdout.read(1) == b"{"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
