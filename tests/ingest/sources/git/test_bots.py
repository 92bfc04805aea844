import pytest

from ingest.enrich.people import Signature
from ingest.sources.code.credit import is_routine
from ingest.sources.git.bots import BotDetector

RELEASES = [f"Release v1.{n}.0" for n in range(25)]
WORK = [f"{verb} {noun}" for verb in ("Fix", "Add", "Cache", "Retry", "Split") for noun in ("refunds", "totals")]


@pytest.mark.parametrize(
    ("author", "subjects", "is_bot"),
    [
        ("acmebot <build@acme.test>", RELEASES[:3], True),
        ("syncbot <sync@acme.test>", ["Sync shared files"] * 4, True),
        ("Shipit <ship@acme.test>", RELEASES, True),
        ("Talbot <talbot@acme.test>", WORK, False),
        ("Talbot <talbot@acme.test>", RELEASES[:1], False),
        ("Ada <ada@acme.test>", RELEASES + WORK, False),
    ],
)
def test_a_bot_is_known_by_its_behaviour(author, subjects, is_bot):
    detector = BotDetector()
    for subject in subjects:
        detector.observe(Signature.parse(author), subject, is_routine(subject))
    assert bool(detector.bots()) == is_bot


def test_a_person_whose_release_script_signs_with_another_name_is_no_bot():
    detector = BotDetector()
    for name, subjects in (("ada-l", RELEASES), ("Ada", WORK)):
        for subject in subjects:
            detector.observe(Signature(name, "ada@acme.test"), subject, is_routine(subject))
    assert detector.bots() == set()
