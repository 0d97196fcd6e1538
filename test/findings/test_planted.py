"""A fault of each kind, at a seeded random rank and region of a modelled program."""

import re

import pytest

from findings.model import LEAVES, Trial, gist
from harness import needs

pytestmark = [needs("cjson"), pytest.mark.parametrize("seed", range(12))]


def saving(finding):
    value, unit = re.search(r"could save (?:up to )?([\d.]+) (m?s)", finding["text"]).groups()
    return float(value) / (1000 if unit == "ms" else 1)


def test_a_healthy_run(tmp_path, seed):
    model = Trial(seed, noise=0.04).run(per_host=2)
    assert model.findings(tmp_path) == model.findings(tmp_path, timed=False) == []


def test_a_short_noisy_run(tmp_path, seed):
    model = Trial(seed, scale=0.01, noise=0.9).run(per_host=2)
    assert model.findings(tmp_path) == model.findings(tmp_path, timed=False) == []


def test_an_overloaded_rank(tmp_path, seed):
    trial = Trial(seed)
    trial.times[trial.path][trial.rank] += trial.random.uniform(2, 20)
    model = trial.run(per_host=2)
    found = model.findings(tmp_path)
    assert gist(found) == [("imbalance", trial.path, trial.rank)]
    assert f" in {trial.wait(trial.path)}. " in found[0]["text"]
    trial.times[trial.path] = [sum(trial.times[trial.path]) / trial.ranks] * trial.ranks
    assert saving(found[0]) == pytest.approx(model.clocks[0] - trial.run().clocks[0], rel=0.01)


def test_two_overloaded_ranks_by_seconds_at_stake(tmp_path, seed):
    trial = Trial(seed)
    paths, ranks = trial.random.sample(LEAVES, 2), trial.random.sample(range(trial.ranks), 2)
    for path, rank, seconds in zip(paths, ranks, [8, 5]):
        trial.times[path][rank] += seconds
    assert gist(trial.run().findings(tmp_path)) == [
        ("imbalance", path, rank) for path, rank in zip(paths, ranks)]


def test_work_that_one_rank_does(tmp_path, seed):
    trial = Trial(seed)
    others = trial.random.choice([None, 1e-6])
    trial.times[trial.path] = [4 if rank == trial.rank else others for rank in range(trial.ranks)]
    found = trial.run(per_host=2).findings(tmp_path)
    assert gist(found) == [("serial", trial.path, trial.rank)]
    assert saving(found[0]) == pytest.approx(4 - 4 / trial.ranks, rel=0.01)


def slow_down(trial, host, factor):
    for seconds in trial.times.values():
        for rank in range(4 * host, 4 * host + 4):
            seconds[rank] *= factor


def test_a_slow_host(tmp_path, seed):
    trial = Trial(seed, sizes=(8, 16, 48))
    host, healthy = trial.rank // 4, trial.run().clocks[0]
    slow_down(trial, host, trial.random.uniform(1.3, 3))
    model = trial.run(per_host=4)
    [found] = model.findings(tmp_path)
    assert (found["kind"], found["rank"] // 4, found.get("path")) == ("slow_host", host, None)
    assert found["text"].startswith(f"Host node{host} ")
    assert saving(found) == pytest.approx(model.clocks[0] - healthy, rel=0.1)


def test_an_overloaded_rank_on_a_slow_host(tmp_path, seed):
    trial = Trial(seed, sizes=(16, 48))
    slow_down(trial, trial.rank // 4, 1.5)
    trial.times[trial.path][trial.rank] += 15
    assert gist(trial.run(per_host=4).findings(tmp_path)) == [
        ("imbalance", trial.path, trial.rank), ("slow_host", None, trial.rank)]


@pytest.mark.parametrize("everywhere", [False, True])
def test_uneven_threads(tmp_path, seed, everywhere):
    trial = Trial(seed, sizes=(1, 2, 4, 16))
    threads = trial.random.choice([2, 4, 8])
    teams = trial.times[trial.path] = [[seconds] * threads for seconds in trial.times[trial.path]]
    thread = trial.random.randrange(threads)
    for rank in range(trial.ranks) if everywhere else [trial.rank]:
        teams[rank][thread] += 4
    slowest = max(range(trial.ranks), key=lambda rank: max(teams[rank]))
    found = trial.run().findings(tmp_path)
    assert gist(found) == [("uneven_threads", trial.path, slowest)]
    assert saving(found[0]) == pytest.approx(4 - 4 / threads, rel=0.01)


def test_an_overloaded_rank_whose_threads_are_even(tmp_path, seed):
    trial = Trial(seed)
    trial.times[trial.path][trial.rank] += 4
    trial.times[trial.path] = [[seconds] * 4 for seconds in trial.times[trial.path]]
    assert gist(trial.run().findings(tmp_path)) == [("imbalance", trial.path, trial.rank)]


def test_a_region_that_is_mostly_communication(tmp_path, seed):
    trial = Trial(seed)
    trial.transfers[trial.path] = seconds = trial.random.uniform(6, 60)
    found = trial.run().findings(tmp_path)
    assert gist(found) == [("communication", f"{trial.path}_sync", None)]
    assert "above all in MPI_Allreduce (10 calls a rank" in found[0]["text"]
    assert saving(found[0]) == pytest.approx(seconds, rel=0.01)


def test_wall_time_alone_blames_no_rank(tmp_path, seed):
    trial = Trial(seed)
    trial.times[trial.path][trial.rank] += 5
    [found] = trial.run().findings(tmp_path, timed=False)
    assert (found["kind"], found.get("rank")) == ("uneven_wall_time", None)
    assert re.search(f"{trial.path} takes \\S+ s on rank {trial.rank} ", found["text"])
    assert "profreduce run" in found["text"]
