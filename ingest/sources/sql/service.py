"""A SQL mirror as a source in the config file."""

from collections.abc import Generator

from pydantic import field_validator

from graph.model.errors import InvalidInput
from ingest.connector import Context, Item
from ingest.service import Pull, Service, SourceConfig
from ingest.sources.sql.address import Address
from ingest.sources.sql.reading import origin_of, read_tables, with_workspace


class MysqlConfig(SourceConfig):
    """`token_env` names the password."""

    url: str

    @field_validator("url")
    @classmethod
    def _is_an_address(cls, url: str) -> str:
        try:
            if Address.parse(url).password:
                raise InvalidInput("a password is never written here; put it in a variable, and name that in token_env")
        except InvalidInput as error:
            raise ValueError(str(error)) from error
        return url


def _pull(config: MysqlConfig, pull: Pull, context: Context) -> Generator[Item]:
    address = with_workspace(Address.parse(config.url, config.token()), context)
    last_digest = None if pull.full else pull.state.get("digest")
    yield from read_tables(address, origin_of(address, context), context, unless=last_digest)


MYSQL = Service("mysql", MysqlConfig, _pull)
