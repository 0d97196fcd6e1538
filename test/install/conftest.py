import pytest

from harness import Run, environment, start


@pytest.fixture(scope="session")
def call():
    """Runs a command that must succeed, and gives what it printed."""
    def run(*words, **settings):
        result = Run(start(words, None, environment(settings)))
        assert result.status == 0, result.stdout + result.stderr
        return result.stdout
    return run
