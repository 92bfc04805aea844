import pytest

from ingest.connector import Context
from ingest.sources import open_source
from tests.ingest.samples import Read, Repository


@pytest.fixture
def work_dir(tmp_path):
    return tmp_path / "data" / "work"


@pytest.fixture
def read(work_dir):
    return lambda source, origin=None: Read(open_source(str(source), Context(work_dir, origin)))


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path / "shop")
