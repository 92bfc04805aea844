"""Python's regular expressions read these patterns as Java's do. The schema's tests run them in Neo4j."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from graph.model.ids import to_json
from graph.read.entity_filter import MetadataTest
from graph.read.metadata_patterns import metadata_needle, metadata_pattern

KEYS = st.sampled_from(["a", 'b"', "{"])
SCALARS = st.sampled_from(["a", '"a":1,', "]", "\\", "é\n", 1, 1.0, 10, 0.5, True, False])
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner), max_leaves=8)


def holds(value, path, wanted):
    for key in path:
        if not isinstance(value, dict) or key not in value:
            return False
        value = value[key]
    values = value if isinstance(value, list) else [value]
    return wanted is None or any(one == wanted and isinstance(one, bool) == isinstance(wanted, bool) for one in values)


@settings(max_examples=40, deadline=None)
@given(st.lists(st.dictionaries(KEYS, VALUES), min_size=5), st.lists(KEYS, min_size=1, max_size=2), st.none() | SCALARS)
def test_a_pattern_matches_what_parsing_the_json_would_find(samples, path, wanted):
    test = MetadataTest(tuple(path), None if wanted is None else (wanted,))
    pattern = re.compile(metadata_pattern(test))
    for metadata in samples:
        text = to_json(metadata)
        assert (metadata_needle(test) in text and bool(pattern.fullmatch(text))) == holds(metadata, path, wanted)
