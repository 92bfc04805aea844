import pytest

from tests.gateway.schema.client import Api


@pytest.fixture
async def api(services, scope):
    async with Api.open(services, scope) as opened:
        yield opened


@pytest.fixture
def statements(database, monkeypatch):
    """The names of the statements that read on a caller's behalf."""
    names, read = [], database.read

    async def counting(name, *narrowing, **parameters):
        if not name.startswith(("jobs/", "keys/")):
            names.append(name)
        return await read(name, *narrowing, **parameters)

    monkeypatch.setattr(database, "read", counting)
    return names
