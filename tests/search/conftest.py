import socket
import uuid

import pytest

from tests.search.samples import Workspace


@pytest.fixture
def prefix():
    return f"test_{uuid.uuid4().hex[:12]}"


@pytest.fixture(scope="session")
def qdrant_client_store(servers):
    """Opens a store through qdrant-client: on the container where there is one, and otherwise in memory."""
    from qdrant_client import AsyncQdrantClient

    from search.engines.qdrant_server import ServerStore

    def opened():
        if servers:
            return ServerStore.at(servers["qdrant_url"], servers["qdrant_key"].get_secret_value())
        return ServerStore(AsyncQdrantClient(":memory:"))

    return opened


@pytest.fixture
def dead_url():
    """A port of our own on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture
def workspace(graph, search_stack, scope):
    return Workspace(graph, search_stack, scope)


@pytest.fixture
def meilisearch(engines):
    if not engines.meilisearch_url:
        pytest.skip("this platform has no Meilisearch")
