import pytest

from tests.ingest.sources.git.shop import Shop


@pytest.fixture
def shop(graph, scope, work_dir):
    return Shop(graph, scope, work_dir)
