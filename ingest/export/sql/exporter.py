"""Makes the tables match a workspace, by writing only what differs."""

import secrets
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from graph.model import times
from graph.model.errors import InvalidInput
from graph.model.ids import derived_id, digest
from ingest.export.snapshot import ENTITY, ExportSnapshot
from ingest.export.sql.records import records_of
from ingest.export.sql.row_buffer import RowBuffer, before, wanted
from ingest.export.sql.rows import RowWriter
from ingest.raw.spool import Json
from ingest.sources.sql.address import Address
from ingest.sources.sql.copying import RECORDS_FORMAT, copy_table, state_id
from ingest.sources.sql.layout import Layout
from ingest.sources.sql.records import Record, State
from ingest.sources.sql.server import RowRefused, Server, connected
from ingest.sources.sql.tables import ID_LENGTH, NINE, RECORDS

BATCH_ROWS = 500
BATCH_CHARACTERS = 1_000_000
PROBLEMS_SHOWN = 20
OUTCOMES = ("added", "changed", "unchanged", "deleted")


@dataclass(slots=True)
class ExportReport:
    target: str
    workspace_id: str
    tables: dict[str, dict[str, int]] = field(default_factory=dict)  # Rows added, changed, unchanged and deleted.
    shortened: dict[str, int] = field(default_factory=dict)  # By column.
    left_out: dict[str, int] = field(default_factory=dict)  # Of the nine tables, by reason.
    restricted: dict[str, int] = field(default_factory=dict)  # Left out of every table, by kind.
    refused: int = 0
    problems: list[str] = field(default_factory=list)


def export_tables(snapshot: ExportSnapshot, address: Address, extras: bool) -> ExportReport:
    workspace = address.workspace or snapshot.workspace
    if len(workspace) > ID_LENGTH:
        raise InvalidInput(f"workspace_id holds {ID_LENGTH} characters; add ?workspace=NAME to the URL")
    with connected(address) as server:
        return _Export(snapshot, server, ExportReport(address.shown, workspace)).run(address.origin(workspace), extras)


class _Export:
    def __init__(self, snapshot: ExportSnapshot, server: Server, report: ExportReport) -> None:
        self._snapshot, self._spool, self._server = snapshot, snapshot.spool, server
        self._report, self._workspace = report, report.workspace_id

    def run(self, origin: str, extras: bool) -> ExportReport:
        server, spool, workspace = self._server, self._spool, self._workspace
        found = {table.name: server.layout(table) for table in NINE}  # Checks them all before creating any.
        layouts = {table.name: found[table.name] or server.create(table) for table in NINE}
        own = server.layout(RECORDS) or (server.create(RECORDS) if extras else None)
        for layout in layouts.values():
            copy_table(server, layout, workspace, spool, self._snapshot.check, before(layout.table))
        buffer = RowBuffer(spool, layouts, workspace)
        rows = RowWriter(self._snapshot, buffer, origin)
        rows.write()
        stale = {name: self._stale(layout, buffer) for name, layout in layouts.items()}
        if any(stale.values()) and not spool.count(ENTITY) and not self._snapshot.restricted:
            raise InvalidInput(
                f"the workspace {self._snapshot.workspace!r} is empty, and exporting it would delete the rows of an "
                "earlier export. Check --workspace and --data-dir; if they are right, delete those rows in SQL"
            )

        state = State(format=RECORDS_FORMAT, run=secrets.token_hex(8), finished=False)
        if own:
            self._put_state(own, state)
        for name in reversed(layouts):
            self._delete(layouts[name], stale[name])
        for layout in layouts.values():
            wanted_rows = spool.all(wanted(layout.table))
            self._write(layout, ((row, spool.get(before(layout.table), row["id"])) for row in wanted_rows))
        if own and extras:
            for layout in layouts.values():  # The server may have rounded, or refused, what it was sent.
                copy_table(server, layout, workspace, spool, self._snapshot.check)
            self._write_records(own, ((kind, one.id, one) for kind, one in records_of(self._snapshot, buffer, rows)))
            state.finished, state.ontology_json = True, self._snapshot.ontology_json
            self._put_state(own, state)
        elif own:  # An earlier export's records would bring back what has been removed since.
            self._write_records(own, ())
            server.delete(own, workspace, [state_id(workspace)])
        self._report.shortened, self._report.left_out = dict(buffer.shortened), dict(buffer.left_out)
        self._report.restricted = dict(self._snapshot.restricted)
        return self._report

    def _stale(self, layout: Layout, buffer: RowBuffer) -> list[str]:
        had = (row.get("id", "") for row in self._spool.all(before(layout.table)))
        return [id_ for id_ in had if buffer.is_ours(id_) and self._spool.get(wanted(layout.table), id_) is None]

    def _count(self, layout: Layout, **counts: int) -> None:
        totals = self._report.tables.setdefault(layout.table.name, dict.fromkeys(OUTCOMES, 0))
        for outcome, count in counts.items():
            totals[outcome] += count

    def _delete(self, layout: Layout, ids: Sequence[str]) -> None:
        for start in range(0, len(ids), BATCH_ROWS):
            self._server.delete(layout, self._workspace, ids[start : start + BATCH_ROWS])
        self._count(layout, deleted=len(ids))

    def _write(self, layout: Layout, pairs: Iterable[tuple[Json, Json | None]]) -> None:
        """Writes the rows that changed. Each pair is the wanted row and the table's present row with that id."""
        batch: list[tuple[Json, bool]] = []
        size = 0
        for row, old in pairs:
            if old is not None and row == old | {"workspace_id": self._workspace}:
                self._count(layout, unchanged=1)
                continue
            length = sum(len(str(value)) for value in row.values())
            if batch and (len(batch) == BATCH_ROWS or size + length > BATCH_CHARACTERS):
                self._send(layout, batch)
                batch, size = [], 0
            batch.append((row, old is None))
            size += length
        if batch:
            self._send(layout, batch)

    def _send(self, layout: Layout, batch: Sequence[tuple[Json, bool]]) -> None:
        """Writes a batch. If the server refuses it, it is halved until the bad row is found."""
        self._snapshot.check()
        new, changed = ([row for row, is_new in batch if is_new == side] for side in (True, False))
        try:
            self._server.write(layout, self._workspace, new, changed)
        except RowRefused as error:
            if layout.table is RECORDS:
                raise
            if len(batch) > 1:
                self._send(layout, batch[: len(batch) // 2])
                self._send(layout, batch[len(batch) // 2 :])
                return
            self._report.refused += 1
            if len(self._report.problems) < PROBLEMS_SHOWN:
                self._report.problems.append(f"{layout.table.name} refused the row {batch[0][0]['id']}: {error}")
        else:
            self._count(layout, added=len(new), changed=len(changed))

    def _row(self, kind: str, id_: str, record: Record) -> Json:
        body = record.model_dump_json(exclude_defaults=True)
        said = {"kind": kind, "digest": digest(body), "body": body}
        return {"id": id_, "workspace_id": self._workspace, **said, "created_at": times.now()}

    def _put_state(self, own: Layout, state: State) -> None:
        row = self._row("state", state_id(self._workspace), state)
        is_there = self._server.row(own, self._workspace, row["id"]) is not None
        self._server.write(own, self._workspace, [] if is_there else [row], [row] if is_there else [])

    def _write_records(self, own: Layout, records: Iterable[tuple[str, str, Record]]) -> None:
        pages = self._server.pages(own, self._workspace, ["id", "digest"])
        had = {row["id"]: row["digest"] for page in pages for row in page}
        del had[state_id(self._workspace)]

        def pairs() -> Iterator[tuple[Json, Json | None]]:
            for kind, id_, record in records:
                row = self._row(kind, derived_id(id_, kind), record)
                old = had.pop(row["id"], None)
                yield row, None if old is None else row | {"digest": old}

        self._write(own, pairs())
        self._delete(own, list(had))
