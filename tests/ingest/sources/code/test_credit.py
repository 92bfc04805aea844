import pytest

from ingest.sources.code.credit import is_routine, shares


@pytest.mark.parametrize(
    "subject",
    [
        "Bump lodash from 4.17.20 to 4.17.21",
        "chore(deps): update module acme.test/log to v1.4.0 (#12)",
        "[chore] Prepare release v1.2.0/v0.9.0",
        "release: v5.0.1",
        "v2.3.0-rc.1",
        "⬆️ Upgrade httpx to 0.27",
        "Reformat with black",
        "style: tidy",
        "Spotless apply",
        "Released v0.7.0",
        "chore: prepare ledger-core 0.1.1 (#3)",
        "ledger: run gofmt",
        "Update copyright year",
    ],
)
def test_releases_bumps_and_reformatting_are_routine(subject):
    assert is_routine(subject)


@pytest.mark.parametrize(
    "subject",
    [
        "Release the lock before retrying",
        "Format dates in UTC",
        "Release the lock when TLS 1.3 fails",
        "Cut p99 latency by 2.5x",
        "Update dependency graph when a module goes",
        "release: fix a race in the upload",
        "Update the ledger to round once",
        "Cut the queue in half",
    ],
)
def test_work_that_uses_the_same_words_is_not(subject):
    assert not is_routine(subject)


def test_credit_is_split_among_the_files_that_were_written_by_hand():
    paths = ["a/x.go", "b/y.go", "b/y.pb.go", "go.sum", "CHANGELOG.md", "c/moved.go"]
    assert list(shares(paths, {"c/moved.go"}).values()) == [0.5, 0.5, 0, 0, 0, 0]
    assert not any(shares(["go.mod", "go.sum", "web/package.json"]).values())
