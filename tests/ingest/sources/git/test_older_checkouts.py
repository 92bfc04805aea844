"""A checkout that holds less than what was imported takes nothing away."""

import shutil

import pytest

from ingest.sources.git import ownership
from ingest.sources.git.heads import HeadTracker
from tests.ingest.sources.git.shop import day
from tests.ingest.sources.git.test_ownership_history import TOP
from tests.ingest.sources.github.records import holding

HANDOVER = {("@ada", day(1), day(2)), ("@bo", day(2), None)}


@pytest.fixture
def first(repository):
    """The commit before a handover from Ada to Bo."""
    commit = repository.commit({TOP: "/till/ @ada", "till/a.py": ""})
    repository.commit({TOP: "/till/ @bo", "new.md": "New"})
    return commit


@pytest.mark.parametrize("noted", [True, False], ids=["noted", "imported by format 1"])
async def test_an_older_commit_changes_nothing_and_says_so(repository, first, shop, ws, tmp_path, noted):
    await shop.take(repository.path)
    if not noted:
        shutil.rmtree(shop.work_dir.parent / "raw")
    seq = await ws.reader.seq()
    repository.git("switch", "-c", "old", first)
    repository.git("clone", "--single-branch", repository.path.as_uri(), tmp_path / "stale")
    repository.git("clone", "--depth=1", repository.path.as_uri(), tmp_path / "shallow")
    for source in (repository.path, tmp_path / "stale", tmp_path / "shallow", (tmp_path / "stale").as_uri()):
        (problem,) = (await shop.take(source)).problems
        assert f"({first[:12]}) is behind" in problem
    repository.commit({TOP: "/till/ @cy"})
    assert "is behind" in (await shop.take(repository.path)).problems[0]
    assert await ws.reader.seq() == seq


async def test_main_takes_over_from_a_side_branch_that_was_ahead_of_it(repository, first, shop):
    await shop.take(repository.path)
    repository.git("switch", "-c", "side")
    repository.commit({TOP: "/till/ @cy"})
    await shop.take(repository.path)
    assert await shop.owners("till") == "@cy"
    repository.git("switch", "main")
    await shop.take(repository.path)
    assert await shop.edges("till") == HANDOVER
    assert await shop.is_settled(repository.path)


async def test_a_remote_that_is_forced_back_is_followed_however_far(repository, first, shop, monkeypatch):
    monkeypatch.setattr(ownership, "RECENT", 2)
    for owner in ("@cy", "@di"):
        repository.commit({TOP: f"/till/ {owner}"})
    await shop.take(repository.path.as_uri())
    repository.git("reset", "--hard", first)
    await shop.take(repository.path.as_uri())
    assert await shop.edges("till") == {("@ada", day(1), None)}


async def test_owners_that_an_older_checkout_once_damaged_are_mended(repository, first, shop, monkeypatch):
    with monkeypatch.context() as as_before:
        as_before.setattr(HeadTracker, "behind", lambda _: None)
        as_before.setattr(ownership, "LOCATIONS", ())
        for commit in ("main", first, "main"):
            repository.git("checkout", commit)
            await shop.take(repository.path)
    assert await shop.edges("till") != HANDOVER
    await shop.take(repository.path)
    assert await shop.edges("till") == HANDOVER


async def test_a_shallow_clone_takes_nothing_from_a_fuller_import(repository, shop, ws, tmp_path):
    files = {TOP: "* @all\n/till/ @ada", "till/a.py": "", "api/go.mod": "module api", "a.md": "A", "b.md": "B"}
    repository.commit(files)
    repository.commit({TOP: "* @all", "api/a.go": ""}, "Hand back", "Bo <bo@acme.test>")
    await shop.take(repository.path)
    before = await ws.facts()
    repository.commit({"b.md": "B, edited"}, "Edit", "Cy <cy@acme.test>")
    repository.git("clone", "--depth=2", repository.path.as_uri(), tmp_path / "shallow")
    assert (await shop.take(tmp_path / "shallow")).removed == 0
    assert set(before) <= set(await ws.facts())
    assert {("b", "Ada Lovelace"), ("b", "Cy")} <= await holding(ws, "AUTHORED_BY")
    assert await ws.rows(
        "MATCH (d:Document {workspace_id: $workspace, name: 'a'}) RETURN d.version AS version, d.author_id AS by"
    ) == [{"version": 1, "by": "ada@acme.test"}]


async def test_a_repository_without_a_remote_keeps_its_origin_when_it_is_renamed(repository, first, take, tmp_path):
    origin = (await take(repository.path)).origin
    report = await take(repository.path.rename(tmp_path / "store"))
    assert (report.origin, report.added) == (origin, 0)
