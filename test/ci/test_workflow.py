"""The workflow for GitHub against .ci/run."""

import re

from harness import SOURCE


def test_the_workflow_runs_every_stage():
    workflow = (SOURCE / ".github/workflows/ci.yml").read_text()
    script = (SOURCE / ".ci/run").read_text()
    stages = set(re.findall(r"^    ([\w-]+)\)", script, re.MULTILINE))
    assert set(re.search(r"stage: \[(.*)\]", workflow)[1].split(", ")) == stages
    assert set(re.search(r"set -- (.*)", script)[1].split()) == stages
