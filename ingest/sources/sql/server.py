"""The connection to MySQL. It keeps within what Vitess allows: pages by key, and transactions of one small batch."""

import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from graph.model.errors import Forbidden, InvalidInput, ThroughlineError, Unavailable
from ingest.raw.spool import Json
from ingest.sources.sql.address import Address
from ingest.sources.sql.layout import Column, Layout
from ingest.sources.sql.tables import RECORDS, Table

CONNECT_SECONDS, ANSWER_SECONDS = 10, 120
PAGE_ROWS = 1000
PAGE_RECORDS = 100  # Of ours, each of which may hold a whole document.
MOST_WORKSPACES = 20
NO_DRIVER = (
    "the MySQL driver is not installed; install Throughline with its `mysql` extra, as in `pip install '.[mysql]'`"
)

_DENIED = (1044, 1045, 1142, 1143, 1227, 1698, 3159)
_BAD_ROW = (1062, 1264, 1265, 1292, 1366, 1406, 3140, 3819, 4025)  # A duplicate, or a value that a column refuses.


class RowRefused(InvalidInput):
    """The server refused a row as a duplicate, or for one of its values."""


def _quoted(name: str) -> str:
    """With % doubled, since every statement is given parameters."""
    return f"`{name.replace('`', '``').replace('%', '%%')}`"


class Server:
    def __init__(self, connection: Any) -> None:
        self._connection = connection
        self._tables: dict[str, str] = {}

    def layout(self, table: Table) -> Layout | None:
        if table.name not in self._tables:
            self._tables = {str(name).lower(): str(name) for row in self._run("SHOW TABLES") for name in row.values()}
        if table.name not in self._tables:
            return None
        return Layout(table, [Column.of(row) for row in self._run(f"SHOW FULL COLUMNS FROM {self._name(table)}")])

    def create(self, table: Table) -> Layout:
        try:
            self._run(table.creation())
        except (InvalidInput, Forbidden) as error:
            advice = "Create it with what `throughline export --schema` prints"
            raise InvalidInput(f"the table {table.name} could not be created: {error}. {advice}") from error
        layout = self.layout(table)
        assert layout
        return layout

    def workspaces(self, layout: Layout) -> set[str]:
        column = _quoted(layout.columns["workspace_id"].name)
        rows = self._run(f"SELECT DISTINCT {column} AS one FROM {self._name(layout.table)} LIMIT {MOST_WORKSPACES}")
        return {str(row["one"]) for row in rows if row["one"] is not None}

    def pages(self, layout: Layout, workspace: str, names: Sequence[str] | None = None) -> Iterator[list[Json]]:
        """A workspace's rows as the server gives them, each page from a statement of its own."""
        id_, size = layout.columns["id"].name, PAGE_RECORDS if layout.table is RECORDS and not names else PAGE_ROWS
        select = f"SELECT {', '.join(map(_quoted, names or layout.names))} FROM {self._where(layout)}"
        rest = f"ORDER BY {_quoted(id_)} LIMIT {size}"
        page = self._run(f"{select} {rest}", workspace)
        while page:
            yield page
            if len(page) < size:
                return
            page = self._run(f"{select} AND {_quoted(id_)} > %s {rest}", workspace, page[-1][id_])

    def row(self, layout: Layout, workspace: str, id_: str) -> Json | None:
        select = f"SELECT {', '.join(map(_quoted, layout.names))} FROM {self._where(layout)}"
        rows = self._run(f"{select} AND {_quoted(layout.columns['id'].name)} = %s", workspace, id_)
        return layout.read(rows[0]) if rows else None

    def has_rows(self, layout: Layout, workspace: str) -> bool:
        return bool(self._run(f"SELECT 1 FROM {self._where(layout)} LIMIT 1", workspace))

    def delete(self, layout: Layout, workspace: str, ids: Sequence[str]) -> None:
        self._run(f"DELETE FROM {self._where(layout)} AND {_quoted(layout.columns['id'].name)} IN %s", workspace, ids)

    def write(self, layout: Layout, workspace: str, new: Sequence[Json], changed: Sequence[Json]) -> None:
        """Writes all the rows or none, and raises RowRefused for a bad one. An update keeps columns that we lack."""
        table, names = self._name(layout.table), list(map(_quoted, layout.names))
        insert = f"INSERT INTO {table} ({', '.join(names)}) VALUES ({', '.join(['%s'] * len(names))})"
        update = f"UPDATE {table} SET {', '.join(f'{name} = %s' for name in names[2:])}"
        with _translated(), self._connection.cursor() as cursor:
            self._connection.begin()
            try:
                cursor.executemany(insert, [layout.written(row) for row in new])
                for row in changed:  # The id and the workspace are the first two columns.
                    values = [*layout.written(row)[2:], row["id"], workspace]
                    cursor.execute(f"{update} WHERE {names[0]} = %s AND {names[1]} = %s", values)
            except Exception:
                with suppress(Exception):
                    self._connection.rollback()
                raise
            self._connection.commit()

    def _name(self, table: Table) -> str:
        return _quoted(self._tables[table.name])

    def _where(self, layout: Layout) -> str:
        return f"{self._name(layout.table)} WHERE {_quoted(layout.columns['workspace_id'].name)} = %s"

    def _run(self, statement: str, *values: object) -> list[Json]:
        with _translated(), self._connection.cursor() as cursor:
            cursor.execute(statement, values)
            return list(cursor.fetchall())


@contextmanager
def connected(address: Address) -> Iterator[Server]:
    try:
        import pymysql
    except ImportError as error:
        raise ThroughlineError(NO_DRIVER) from error
    with _translated():
        connection = pymysql.connect(
            host=address.host,
            port=address.port,
            user=address.user,
            password=address.password.encode(),
            database=address.database,
            charset="utf8mb4",
            autocommit=True,
            init_command="SET time_zone = '+00:00'",
            connect_timeout=CONNECT_SECONDS,
            read_timeout=ANSWER_SECONDS,
            write_timeout=ANSWER_SECONDS,
            cursorclass=pymysql.cursors.DictCursor,
            ssl=None if address.tls in ("disabled", "preferred") else _tls(address),
            ssl_disabled=address.tls == "disabled",
        )
    try:
        yield Server(connection)
    finally:
        with suppress(pymysql.MySQLError):
            connection.close()


def _tls(address: Address) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=address.ca)
        if address.cert:
            context.load_cert_chain(address.cert, address.key)
    except OSError as error:
        raise InvalidInput(f"the file in ssl-ca, ssl-cert or ssl-key cannot be used: {error.strerror}") from error
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # The certificates that MySQL makes for itself would fail it.
    context.check_hostname = address.tls == "verify_identity"
    context.verify_mode = ssl.CERT_NONE if address.tls == "required" else ssl.CERT_REQUIRED
    return context


@contextmanager
def _translated() -> Iterator[None]:
    import pymysql

    try:
        yield
    except pymysql.MySQLError as error:
        code = error.args[0] if error.args and isinstance(error.args[0], int) else 0
        said = " ".join(str(error.args[-1] if error.args else "").split())[:300] or "the connection is closed"
        if code in _DENIED:
            raise InvalidInput(f"MySQL refused: {said}") from error
        if code in _BAD_ROW:
            raise RowRefused(said) from error
        if 2000 <= code < 3000 or code in (0, 1040, 1205, 1213):  # The client's own, a full server, or a lock.
            cure = "use the host that its certificate names" if "mismatch" in said else "name its CA with ssl-ca"
            tls = f"; {cure}, or choose another ssl-mode" if "SSL" in said else ""
            raise Unavailable(f"MySQL is not reachable: {said}{tls}") from error
        raise InvalidInput(f"MySQL answered: {said}") from error
    except OSError as error:
        raise Unavailable(f"MySQL is not reachable: {error}") from error
