import os
from collections import namedtuple
from pathlib import Path

import pytest
from hypothesis import settings

from kinelex.cli import main
from kinelex.simulate import catalogue, simulate_motions

pytest_plugins = ["tests.browser", "tests.tracker_models"]

CommandResult = namedtuple("CommandResult", "status out err")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failure")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--no-skips") and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def shared():
    """The directory of real recordings, which are not part of the project."""
    if not os.environ.get("KINELEX_DATA"):
        pytest.skip("needs real recordings: set KINELEX_DATA")
    return Path(os.environ["KINELEX_DATA"])


@pytest.fixture(scope="session")
def motions():
    """Twelve simulated motions, three takes each, by four people."""
    return simulate_motions(people=4, takes=3)


@pytest.fixture(scope="session")
def shapes():
    return catalogue("interface", people=4, takes=3)


@pytest.fixture(scope="session")
def pictures():
    return catalogue("interface", pictures=True, people=4, takes=3)


@pytest.fixture
def command(capfd):
    """A function that runs `kinelex` in this process and returns a `CommandResult`."""

    def run_command(*arguments):
        with pytest.raises(SystemExit) as exit_info:
            main([str(argument) for argument in arguments])
        return CommandResult(exit_info.value.code or 0, *capfd.readouterr())

    return run_command
