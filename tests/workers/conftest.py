import pytest

from tests.workers.running import Daemon


@pytest.fixture
def start(tmp_path):
    """Starts the test's one daemon."""
    started = []

    def start(**settings):
        started.append(Daemon(tmp_path, **settings))
        return started[-1]

    yield start
    for daemon in started:
        daemon.close()
