"""ci/list-skips finds every kind of skip in what the real ctest, pytest and CMocka write."""

import subprocess
import sys

from harness import SOURCE, program


def test_each_skip_is_listed_with_its_reason(tmp_path):
    (tmp_path / "test_some.py").write_text(
        "import pytest\ndef test_runs(): pass\ndef test_not(): pytest.skip('no moon')\n")
    (tmp_path / "CTestTestfile.cmake").write_text(f"""
        add_test(python "{sys.executable}" -m pytest -c "{SOURCE}/test/pytest.ini" test_some.py)
        add_test(unit "{program('skipping')}")
        add_test(whole sh -c "echo no sun; exit 77")
        set_tests_properties(whole PROPERTIES SKIP_RETURN_CODE 77)
        add_test(passes true)""")
    subprocess.run(["ctest", "--output-junit", "results.xml"], cwd=tmp_path, check=True)
    lines = subprocess.check_output([SOURCE / "ci" / "list-skips", tmp_path / "results.xml"],
                                    text=True).strip().splitlines()
    assert lines[1].startswith("  python: ") and lines[1].endswith("no moon")
    assert lines[2:] == ["  unit: is_skipped: no stars", "  whole: no sun"]
