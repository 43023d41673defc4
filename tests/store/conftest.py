import pytest

from kinelex.store import Project
from tests.store.samples import build_varied_takes


@pytest.fixture
def path(tmp_path):
    return tmp_path / "my #1 100%?.kinelex"


@pytest.fixture
def empty_project(path):
    with Project.open(path, create=True) as project:
        yield project


@pytest.fixture
def project(empty_project):
    empty_project.add(build_varied_takes())
    return empty_project
