import pytest

from cli.profiles import save, worked_run


@pytest.fixture
def worked(tmp_path):
    return save(tmp_path / "run", worked_run())
