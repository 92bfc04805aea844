import pytest

from graph.model.phrases import phrase_of
from graph.write.mentions import Holder
from search.mentions.choice import choose
from search.mentions.matcher import Matcher, Wording

EVERYDAY = {"storage", "the", "is", "slow", "mark"}
NAMES = [
    ("component", "lib/storage", "short", "storage"),
    ("component", "tools/fuzz", "short", "fuzz"),
    ("component", "exporter/debugexporter", "short", "debugexporter"),
    ("component", "model/histogram", "short", "histogram"),
    ("doc", "its README", "canonical_name", "debugexporter"),
    ("package", "backtrace", "canonical_name", "backtrace"),
    ("package", "left-pad", "canonical_name", "left-pad"),
    ("doc", "README.md", "path", "README.md"),
    ("doc", "docs/README.md", "path", "docs/README.md"),
    ("person", "Ada", "canonical_name", "Ada Lovelace"),
    ("person", "Mark", "canonical_name", "Mark"),
]


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("The storage is slow, so fuzz it and print a backtrace.", set()),
        ("Move `storage` into the fuzz module.", {"lib/storage", "tools/fuzz"}),
        ("Drop the backtrace crate and left-pad.", {"backtrace", "left-pad"}),
        ("Now mark the left pad as wide.", set()),
        ("Draw a sparse histogram.", set()),
        ("histogram: count empty buckets", {"model/histogram"}),
        ("Speed up debugexporter.", {"exporter/debugexporter"}),
        ("Update README.md.", set()),
        ("Update docs/README.md.", {"docs/README.md"}),
        ("Round once\n\nSigned-off-by: Ada Lovelace <ada@acme.test>", set()),
        ("Ask Ada Lovelace.", {"Ada"}),
    ],
)
def test_plain_words_and_commonplace_files_are_no_mentions(text, meant):
    holders, matcher, wording = {}, Matcher(), Wording(text)
    for type_, id_, alias_type, value in NAMES:
        holder = Holder(id_, id_, type_, type_ == "doc", alias_type, value)
        holders.setdefault(phrase_of(alias_type, value, type_), []).append(holder)
    matcher.add(holders)
    found = choose(wording.text, "own", None, matcher.find(wording), holders, {"histogram": 90}, EVERYDAY)
    assert {one.entity_id for one in found} == meant
