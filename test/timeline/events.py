"""The timeline taken apart, and held to what Perfetto needs of it."""

import collections
import decimal
import json

import harness

Slice = collections.namedtuple("Slice", "path start end open")


class Timeline:
    """`tracks` maps (rank, thread) to its slices, in nanoseconds."""

    def __init__(self, *paths):
        run = harness.profreduce("timeline", *paths)
        self.said = run.stderr
        document = json.loads(run.stdout, parse_float=decimal.Decimal)
        assert next(iter(document)) == "traceEvents"
        self.labels, self.tracks, self.marks = [], {}, []
        ids, around = {}, []
        for event in document["traceEvents"]:
            if event["ph"] == "X":
                start, end = int(event["ts"] * 1000), int((event["ts"] + event["dur"]) * 1000)
                while around and around[-1].end <= start:
                    around.pop()
                track = self.tracks[ids[event["pid"], event["tid"]]]
                assert start >= (track[-1].start if track else 0)
                assert not around or end <= around[-1].end
                path = f"{around[-1].path}/{event['name']}" if around else event["name"]
                around.append(Slice(path, start, end, "args" in event))
                track.append(around[-1])
            elif event["ph"] == "i":
                self.marks.append(event["name"])
            elif event["name"] == "process_name":
                self.labels.append(event["args"]["name"])
            elif event["name"] == "thread_name":
                assert event["tid"] not in {0, *(tid for _, tid in ids)}
                key = int(self.labels[-1].split()[1]), int(event["args"]["name"].split()[1])
                ids[event["pid"], event["tid"]] = key
                self.tracks[key], around = [], []

    def paths(self, rank=0, thread=0):
        return [each.path + " (open)" * each.open for each in self.tracks[rank, thread]]


def head(directory, rank=0):
    with open(directory / f"trace-{rank:06}.ndjson", encoding="utf-8") as lines:
        return json.loads(next(lines))
