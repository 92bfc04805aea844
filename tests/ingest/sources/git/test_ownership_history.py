import pytest

from graph.model.drafts import Batch
from graph.model.times import SECOND
from ingest.sources.git import ownership, revisions
from tests.ingest.sources.git.shop import day

HUB, TOP, DOCS = ".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"


@pytest.fixture(params=[2, 20], ids=["old", "recent"])
def any_age(request, monkeypatch):
    monkeypatch.setattr(ownership, "RECENT", request.param)


def states(found):
    return [one for item in found.items if isinstance(item, Batch) for one in item.documents if TOP in one.title]


async def test_a_handover_and_back_gives_the_right_owner_at_three_dates(repository, shop, read, any_age):
    repository.commit({TOP: "/till/ @ada\n", "till/a.py": ""})
    repository.commit({TOP: "# Owners\ntill/    @ada\n/shelf/ @cy\n"})
    repository.commit({TOP: "/till/ @bo\n"})
    repository.commit({TOP: None, HUB: "/till/ @bo\n"})
    repository.commit({HUB: "/till/  @ada\n"})
    repository.commit({HUB: "/till/ @ada # Again\n"})
    assert (await shop.take(repository.path)).problems == []
    assert [await shop.owners("till", on) for on in (1, 3, 5, None)] == ["@ada", "@bo", "@ada", "@ada"]
    assert await shop.edges("till") == {("@ada", day(1), day(3)), ("@bo", day(3), day(5)), ("@ada", day(5), None)}
    assert [key.source_id for key in await shop.graph.origin_documents(shop.scope, "shop") if key.type == "file"] == [
        f"shop:{HUB}"
    ]
    assert await shop.is_settled(repository.path)
    quotes = {
        (claim.since, state.text[slice(*claim.span)])
        for state in states(read(repository.path))
        for claim in state.claims
        if claim.type == "OWNED_BY" and claim.start.source_id.endswith("till")
    }
    assert quotes == {(day(1), "till/    @ada"), (day(3), "/till/ @bo"), (day(5), "/till/ @ada # Again")}


async def test_nobody_owns_anything_between_a_deletion_and_a_new_file(repository, shop, any_age):
    for files in ({TOP: "/till/ @ada"}, {TOP: None}, {TOP: "/till/ @ada"}, {DOCS: "/till/ @bo"}, {TOP: None}):
        repository.commit(files)
    repository.commit({DOCS: None})
    await shop.take(repository.path)
    assert await shop.edges("till") == {("@ada", day(1), day(2)), ("@ada", day(3), day(5)), ("@bo", day(5), day(6))}
    assert await shop.is_settled(repository.path)


async def test_paths_answer_for_the_time_before_and_after_their_own_line(repository, shop):
    files = dict.fromkeys(["kept/a.py", "kept/a.md", "gone/a.py", "late/a.py", "ui-web/a.py", "db/a.sql"], "Text")
    repository.commit({TOP: "* @all\n/kept/ @ada\ngone @bo\n/ui-* @ui\n*.sql @dba\n", **files})
    repository.commit({TOP: "* @all\n/late/ @cy\n", "gone/a.py": None})
    await shop.take(repository.path)
    paths = ("kept", "gone", "late", "ui-web")
    assert [await shop.owners(path, 1) for path in paths] == ["@ada", "@bo", "@all", "@ui"]
    assert [await shop.owners(path) for path in paths] == ["@all", "", "@cy", "@all"]
    assert [await shop.owners("db/a.sql", on, "file") for on in (1, 2)] == ["@dba", "@all"]
    assert [await shop.owners("kept/a.md", on, "doc") for on in (1, 2)] == ["@ada", "@all"]


@pytest.mark.parametrize("imported_before", [True, False])
async def test_a_path_that_has_gone_falls_to_the_rule_around_it_and_keeps_its_past(
    repository, shop, any_age, imported_before
):
    paths = ["till/a.py", "lib/old/a.py", "lib/b.py", "api/go.mod", "ui-web/a.py"]
    files = dict.fromkeys(paths, "module api")
    kept = "* @all\n/lib/ @lib\n/ui-* @ui\n"
    repository.commit({TOP: f"{kept}/till/ @ada\n/lib/old/ @bo\n/lib/b.py @cy\n/api/go.mod @di\n", **files})
    if imported_before:
        await shop.take(repository.path)
    repository.commit({TOP: kept, **dict.fromkeys(paths[:-1])})
    repository.commit({paths[-1]: None})
    await shop.take(repository.path)
    assert [await shop.asked(path) for path in paths] == ["@all", "@lib", "@lib", "@all", "@all"]
    assert [await shop.asked(path, 1) for path in paths] == ["@ada", "@bo", "@cy", "@di", "@ui"]
    assert [await shop.asked("ui-web", on) for on in (2, 3)] == ["@ui", "@all"]
    assert await shop.edges("ui-web") == {("@ui", day(1), day(3))}
    assert [one.name for one in (await shop.graph.reader(shop.scope).entity_page("component", 9, None)).items] == [
        "lib"
    ]
    assert await shop.asked("never/there") == ""
    assert await shop.is_settled(repository.path)

    repository.commit({TOP: f"{kept}/till/ @eve\n", **files})
    await shop.take(repository.path)
    assert [await shop.asked(path) for path in paths] == ["@eve", "@lib", "@lib", "@all", "@ui"]
    assert await shop.is_settled(repository.path)


async def test_a_deleted_package_is_removed_but_not_while_the_rules_cannot_be_read(repository, shop):
    repository.commit({TOP: "* @all\n/till/ @ada\n", "api/go.mod": "module api"})
    await shop.take(repository.path)
    repository.commit({"api/go.mod": None})
    await shop.take(repository.path)
    reader = shop.graph.reader(shop.scope)
    assert [one.type for one in await reader.resolve("api")] == ["repo"]
    assert [await shop.asked("api", on) for on in (1, None)] == ["@all", "@all"]
    repository.commit({TOP: bytes(50)})
    await shop.take(repository.path)
    assert await shop.asked("till") == "@ada"


@pytest.mark.parametrize("stops", [(1, 3, 4, 6, 7, 9), (3,)], ids=str)
async def test_importing_along_the_way_gives_the_facts_of_one_import(repository, shop, any_age, stops):
    steps = [
        {TOP: "* @all\n/a/ @ada\n/b/ @bo\n", "a/x": "", "b/x": "", "c/x": "", "d/go.mod": "module d"},
        {TOP: "# Tidy\n* @all\n/a/ @ada\n/b/ @bo\n"},
        {TOP: "* @all\n/a/ @ada\n/b/ @cy\n"},
        {TOP: None, HUB: "* @all\n/a/ @ada\n/b/ @cy\n"},
        {HUB: "# Tidy\n* @all\n/a/ @ada\n/b/ @cy\n"},
        {HUB: "* @root\n/a/ @bo\n/b/ @cy\n"},
        {HUB: "* @root\n/a/ @bo\n/c/ @cy\n", "b/x": None},
        {HUB: "* @root\n/a/\n/c/ @cy\n"},
        {HUB: None},
        {TOP: "* @root\n/a/ @ada\n/c/ @cy\n"},
        {TOP: "* @root\n/a/ @ada @bo\n"},
        {TOP: "* @root\n/a/ @ada @bo\n\n"},
    ]
    for number, files in enumerate(steps):
        repository.commit(files)
        if number in stops:
            await shop.take(repository.path)
    once = shop.twin()
    for each in (shop, once):
        await each.take(repository.path)
    for path in "abcd":
        assert await shop.edges(path) == await once.edges(path) != set()
    for path in "abc":
        assert await shop.edges(path, ("PART_OF", "RELATES_TO")) == await once.edges(path, ("PART_OF", "RELATES_TO"))
    assert [await shop.owners("a", on) for on in range(5, 12)] == ["@ada", "@bo", "@bo", "", "", "@ada", "@ada @bo"]


async def test_a_branch_counts_from_its_merge(repository, shop):
    repository.commit({TOP: "/till/ @ada"})
    repository.git("switch", "-c", "side")
    repository.commit({TOP: "/till/ @draft"})
    repository.commit({TOP: "/till/ @bo"})
    repository.git("switch", "main")
    repository.commit({"a.py": ""})
    repository.git("merge", "--no-ff", "side", "-m", "Merge")
    await shop.take(repository.path)
    assert await shop.edges("till") == {("@ada", day(1), day(4)), ("@bo", day(4), None)}


async def test_dates_that_run_backwards_keep_the_order_of_the_commits(repository, shop):
    for before, owner in ((4, "@ada"), (1, "@bo"), (8, "@cy")):
        repository.day = before
        repository.commit({TOP: f"/till/ {owner}"})
        await shop.take(repository.path)
    assert await shop.edges("till") == {
        ("@ada", day(5), day(5) + 1),
        ("@bo", day(5) + 1, day(9)),
        ("@cy", day(9), None),
    }


async def test_a_revision_dated_in_the_future_holds_from_its_import(repository, shop, tmp_path):
    repository.commit({TOP: "/till/ @ada"})
    repository.commit({TOP: "/till/ @bo"})
    written = repository.git("cat-file", "commit", "HEAD").replace(str(day(2) // SECOND), str(2**32))
    (tmp_path / "commit").write_text(written)
    repository.git("reset", repository.git("hash-object", "-w", "-t", "commit", tmp_path / "commit"))
    await shop.take(repository.path)
    assert [await shop.owners("till", on) for on in (3, None)] == ["@ada", "@bo"]
    assert await shop.is_settled(repository.path)


@pytest.mark.parametrize(
    ("rewritten", "owner"), [({}, "@ada"), ({TOP: "/till/ @cy"}, "@cy"), ({TOP: None, DOCS: "/till/ @cy"}, "@cy")]
)
async def test_a_force_push_leaves_no_stale_owner(repository, shop, rewritten, owner):
    start = repository.commit({TOP: "/till/ @ada"})
    repository.commit({TOP: "/till/ @ada\n"})
    repository.commit({TOP: "/till/ @bo"})
    await shop.take(repository.path)
    repository.git("reset", "--hard", start)
    repository.day = 1
    repository.commit(rewritten)
    await shop.take(repository.path)
    assert [await shop.owners("till", on) for on in (1, None)] == ["@ada", owner]
    assert await shop.is_settled(repository.path)


async def test_a_shallow_clone_replays_what_it_has_and_takes_nothing_away(repository, shop, tmp_path):
    for text in ("/till/ @ada", "/till/ @bo", "/till/ @bo\n", "/till/ @cy"):
        repository.commit({TOP: text})
    repository.git("clone", "--depth=2", repository.path.as_uri(), tmp_path / "shallow")
    whole = {("@ada", day(1), day(2)), ("@bo", day(2), day(4)), ("@cy", day(4), None)}
    await shop.take(tmp_path / "shallow")
    assert await shop.edges("till") == {("@bo", day(3), day(4)), ("@cy", day(4), None)}
    for source in (repository.path, tmp_path / "shallow"):
        await shop.take(source)
        assert await shop.edges("till") == whole


def test_a_partial_clone_replays_what_it_holds_and_says_so(repository, read, tmp_path):
    repository.commit({TOP: "/till/ @ada"})
    repository.commit({TOP: "/till/ @bo"})
    repository.git("config", "uploadpack.allowFilter", "true")
    repository.git("clone", "--filter=blob:none", repository.path.as_uri(), tmp_path / "partial")
    found = read(tmp_path / "partial")
    assert [state.text for state in states(found)] == ["/till/ @bo"]
    assert "earlier owners are missing" in found.problems[0]


def hand_over_in_turn(repository, count):
    for turn in range(count):
        repository.commit({TOP: "".join(f"/p{n}/ @{'new' if n < turn else 'old'}\n" for n in range(40))})


def test_an_interval_is_claimed_once_and_old_ones_share_a_version(repository, read, monkeypatch):
    monkeypatch.setattr(ownership, "RECENT", 3)
    hand_over_in_turn(repository, 25)
    stored = states(read(repository.path))
    assert [state.updated_at for state in stored] == [day(1), day(23), day(24), day(25)]
    assert sum(claim.type == "OWNED_BY" for state in stored for claim in state.claims) == 40 + 24


def test_a_history_beyond_the_bounds_is_cut_at_its_old_end_and_reported(repository, read, monkeypatch):
    monkeypatch.setattr(revisions, "MAX_REVISIONS", 5)
    monkeypatch.setattr(revisions, "HORIZON_STEP", 4)
    monkeypatch.setattr(ownership, "MAX_ENDED", 2)
    hand_over_in_turn(repository, 8)
    found = read(repository.path)
    assert min(claim.since for state in states(found) for claim in state.claims) == day(5)
    assert found.problems == [
        "CODEOWNERS: only the last 4 of its 8 revisions were replayed",
        "CODEOWNERS: of its 3 facts that have ended, the last 2 are recorded",
    ]
