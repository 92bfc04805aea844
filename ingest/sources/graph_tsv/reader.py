"""A graph.tsv file: its items as statements, and its links as assertions between them."""

from collections.abc import Generator, Iterator, Set

from graph.model.drafts import Assertion, Batch
from graph.model.errors import InvalidInput
from graph.model.statements import STANCES
from ingest.connector import Context, Expected, FileFormat, Item, Listed, Problem, SourceFile
from ingest.parse.tables import Row, Table, column_key, has_header, read_table
from ingest.sources.graph_tsv.columns import COLUMNS, SOURCE, keyword, label
from ingest.sources.graph_tsv.drafts import BadRow, draft_of, row_type, statement_key
from ingest.sources.graph_tsv.escapes import unescape

MAX_BYTES = 256 * 2**20  # About a million rows. The file is held in memory while it is read.
REQUIRED = ("id", "stance", "content")


def _is_header(keys: Set[str]) -> bool:
    """Loose enough that a file which lacks a required column is told so, and not passed over."""
    known = keys & COLUMNS.keys()
    peculiar = known & {"stance", "certainty", "perspective", "archiveddate", "ref1", "semantictext"}
    return known.issuperset(REQUIRED) or (len(known) >= 6 and len(peculiar) >= 3)


def _sniff(name: str, head: bytes) -> bool:
    return has_header(name, head, _is_header)


def _sniff_vectors(name: str, head: bytes) -> bool:
    columns = {"id", "semantictext", "embedding"}
    return name.lower() == "graph_semantics.tsv" or has_header(name, head, columns.issubset)


def _skip_vectors(file: SourceFile, context: Context) -> Generator[Item]:
    reason = "it holds another model's vectors, which cannot be compared with ours; statements are embedded afresh"
    yield Problem(f"it was skipped because {reason}", skipped=1, harmless=True)


def _read(file: SourceFile, context: Context) -> Generator[Item]:
    table = read_table(file.read(MAX_BYTES), _is_header)
    if table is None:
        raise InvalidInput("its header is gone; import it again once nothing is writing to it")
    yield from map(Problem, table.warnings)
    yield from _Reader(table, file.origin).items()


GRAPH_TSV = FileFormat("graph-tsv", SOURCE, "a graph.tsv (a table with id, stance and content)", _sniff, _read)
GRAPH_VECTORS = FileFormat("graph-tsv vectors", SOURCE, None, _sniff_vectors, _skip_vectors)


def _columns(table: Table) -> list[str]:
    """A name for each column: the format's own, or else the header's. One with no heading has none."""
    columns: list[str] = []
    for heading in map(unescape, table.header):
        name = first = COLUMNS.get(column_key(heading), heading)
        if name in columns and column_key(name) in COLUMNS:
            raise InvalidInput(f"line {table.header_line}: two columns are named {name}; rename or remove one")
        repeat = 1
        while name and name in columns:
            repeat += 1
            name = f"{first} ({repeat})"
        columns.append(name)
    if missing := [name for name in REQUIRED if name not in columns]:
        raise InvalidInput(f"line {table.header_line}: the header has no column named {' or '.join(missing)}")
    return columns


class _Reader:
    def __init__(self, table: Table, origin: str) -> None:
        self._table, self._origin, self._columns = table, origin, _columns(table)
        self._lines: dict[str, int] = {}  # Where each id was read.
        self._links: list[Assertion] = []
        self._spared: set[str] = set()
        self._odd_stances: set[str] = set()
        self._complete = True  # Every bad row had a readable id, so pruning is safe.

    def items(self) -> Iterator[Item]:
        """Links come last, so that few of their ends have to wait as placeholders."""
        yield Expected(sum(1 for _ in self._rows()))
        for row in self._rows():
            yield from self._take(row)
        yield Batch(assertions=self._links, origin=self._origin)
        if self._complete:
            links = self._spared | {link.source_id for link in self._links if link.source_id}
            yield Listed(self._origin, SOURCE, frozenset({"statement"}), frozenset(links))
        else:
            yield Problem("the id of a bad row is in doubt, so this import removes nothing")

    def _rows(self) -> Iterator[Row]:
        """Without comments. Where the first column is free text, only a `#` line of one cell is a comment."""
        keyword_first = self._columns[0] in ("archived_date", "type")
        for row in self._table.rows():
            if not (row.cells[0].lstrip().startswith("#") and (keyword_first or not any(row.cells[1:]))):
                yield row

    def _take(self, row: Row) -> Iterator[Item]:
        cells = {
            column or f"column {number}": unescape(cell)
            for number, (column, cell) in enumerate(zip(self._columns, row.cells, strict=True), 1)
            if column or cell.strip()
        }
        id_ = label(cells["id"])
        if row.surplus:
            self._complete = False
            width, delimiter = len(row.cells), {"\t": "tab", ",": "comma", ";": "semicolon"}[self._table.delimiter]
            yield Problem(
                f"line {row.line}, column {width + 1}: the row has {width + len(row.surplus)} cells and the header "
                f"{width}; put quotes around a cell that holds a {delimiter}",
                skipped=1,
            )
            return
        try:
            if id_ in self._lines:
                raise BadRow({"id": f"{id_[:100]!r} is already the id of line {self._lines[id_]}; give each its own"})
            draft = draft_of(cells, self._origin)
        except BadRow as bad:
            self._complete &= bool(id_) and row_type(cells) in ("item", "link")
            self._spared.add(id_)
            faults = ". ".join(f"{self._place(column)}: {fault}" for column, fault in bad.faults.items())
            yield Problem(f"line {row.line}, {faults}", skipped=1, spares=statement_key(self._origin, id_))
            return
        self._lines[id_] = row.line
        if isinstance(draft, Assertion):
            self._links.append(draft)
            return
        if (stance := keyword(cells["stance"])) not in STANCES and stance not in self._odd_stances:
            self._odd_stances.add(stance)
            yield Problem(
                f"line {row.line}, {self._place('stance')}: {stance[:100]!r} is none of {', '.join(STANCES)}, "
                "so each item that has it is read as a fact"
            )
        yield Batch(entities=[draft], origin=self._origin)

    def _place(self, column: str) -> str:
        return f"column {self._columns.index(column) + 1} ({column})" if column in self._columns else f"column {column}"
