"""Runs job/puppet.c, the program that does what its arguments say."""

import json
import os
import shlex

from harness import Run, environment, launch, mpirun, profreduce, program, start


def play(directory, script, ranks=None, **options):
    """Runs a script to its end, with the options of harness.launch."""
    name = "puppet_mpi" if ranks else "puppet"
    return launch(directory, name, *shlex.split(script), ranks=ranks, **options)


class Playing:
    """A script that is under way, and whose every rank has said "ready"."""

    def __init__(self, directory, script, ranks=None, **settings):
        self.output = directory / "out"
        words = mpirun(ranks) + [program("puppet_mpi")] if ranks else [program("puppet")]
        env = environment({"PROF_OUTPUT": self.output, **settings}, uses_mpi=bool(ranks))
        self.process = start(words + shlex.split(script), directory, env)
        self.pids = {}
        while len(self.pids) < (ranks or 1):
            _, rank, pid = self._line().split()
            self.pids[int(rank)] = int(pid)

    def _line(self):
        # Unbuffered, so that nothing is lost to communicate().
        line = b""
        while not line.endswith(b"\n"):
            byte = os.read(self.process.stdout.fileno(), 1)
            assert byte, self.process.communicate()
            line += byte
        return line

    def finish(self):
        return Run(self.process, self.output)


def files(directory):
    return sorted(path.name for path in directory.iterdir())


def rank_files(ranks):
    return [f"rank-{rank:06}.json" for rank in ranks]


def open_regions(rank_file):
    """For each thread, the names of its open regions."""
    return [[region["name"] for region in thread["regions"] if region.get("open")]
            for thread in rank_file["threads"]]


def summarised(directory):
    return json.loads(profreduce(directory, "--format", "json").stdout)


def assert_command_agrees(directory):
    """The command, given the rank files alone, prints the job's summaries byte for byte."""
    parts = sorted(directory.glob("rank*.json*"))
    for arguments, name in ([], "summary.txt"), (["--format", "json"], "summary.json"):
        printed = profreduce(*parts, *arguments).stdout
        assert printed == (directory / name).read_text(encoding="utf-8")
