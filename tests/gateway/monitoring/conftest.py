from tests.gateway.access.conftest import api, gateway, keys  # noqa: F401
from tests.search.conftest import dead_url  # noqa: F401
