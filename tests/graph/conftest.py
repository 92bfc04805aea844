import pytest

from tests.graph.drafting import Workspace


@pytest.fixture
def ws(graph, scope):
    return Workspace(graph, scope)
