from datetime import date, timedelta
from decimal import Decimal

import pytest

from graph.model.errors import InvalidInput
from ingest.sources.sql import record_drafts
from ingest.sources.sql.layout import UNREADABLE, Column, Layout
from ingest.sources.sql.records import EntityRecord
from ingest.sources.sql.tables import EVIDENCE


def read(**values):
    raw = {"id": "1", "workspace_id": "w", "relationship_id": "r", "document_id": "d", **values}
    return Layout(EVIDENCE, [Column(name, "varchar", None, True, "") for name in raw]).read(raw)


@pytest.mark.parametrize("value", [1, 1.0, Decimal("1.000"), "1", b"1"])
def test_a_number_is_read_from_any_column_that_can_hold_one(value):
    row = read(confidence=value, offset_start=value)
    assert (row["confidence"], row["offset_start"]) == (1.0, 1)


@pytest.mark.parametrize("column", ["confidence", "offset_start"])
@pytest.mark.parametrize("value", [date(2024, 3, 4), timedelta(hours=1), "high"])
def test_a_value_that_is_no_number_makes_its_row_unreadable(column, value):
    assert read(**{column: value})[UNREADABLE].startswith(f"{column} cannot be read")


@pytest.mark.parametrize("metadata", ["1", "null", "[1]", '"text"', "{"])
def test_a_record_whose_metadata_is_no_object_is_refused(metadata):
    key = {"type": "team", "source": "manual", "source_id": "red"}
    with pytest.raises(InvalidInput, match="not a JSON object"):
        record_drafts.entity(EntityRecord(id="1", name="red", basis="declared", metadata_json=metadata, **key))
