"""The Spack recipe against our build. Spack is not run: doubles stand for its modules."""

import re
import runpy
import sys
from unittest import mock

import pytest

from harness import SOURCE

RECIPE = SOURCE / "packaging/spack/spack_repo/profreduce/packages/profreduce/package.py"


@pytest.fixture
def recipe():
    double = mock.Mock(CMakePackage=object)
    with mock.patch.dict(sys.modules, {"spack.package": double,
                                       "spack_repo.builtin.build_systems.cmake": double}):
        return runpy.run_path(str(RECIPE))["Profreduce"], double


def test_it_fetches_this_checkout(recipe):
    assert recipe[0].git == SOURCE.as_uri()


def test_a_variant_decides_each_dependency_so_none_is_picked_up_by_chance(recipe):
    package, spack = recipe
    instance = mock.MagicMock()
    package.cmake_args(instance)
    decided = dict(call.args for call in instance.define_from_variant.call_args_list)
    names = re.findall(r"^profr_(?:dependency|find_library)\((\w+)",
                       (SOURCE / "cmake/Dependencies.cmake").read_text(), re.MULTILINE)
    assert set(decided) == {f"PROFREDUCE_{name}" for name in names}
    variants = {call.args[0] for call in spack.variant.call_args_list}
    conditions = {call.kwargs.get("when", "+")[1:] for call in spack.depends_on.call_args_list}
    assert set(decided.values()) == variants == conditions - {""}
