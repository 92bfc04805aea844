import pytest

from graph.model.drafts import Alias
from ingest.config import Maps, PathMaps
from ingest.sources.notion.ids import notion_alias
from tests.graph.drafting import doc
from tests.ingest.sources.github.records import (
    WEB,
    day,
    delivered,
    documents,
    holding,
    hook,
    issue,
    pull,
    save,
    team,
    user,
)

MAPS = Maps(PathMaps({"pay": "Payments"}))
ADA = "Ada Lovelace <7+ada@users.noreply.github.com>"


def pushed(hash, message, ref="refs/heads/main"):
    author = {"name": "Ada Lovelace", "email": "7+ada@users.noreply.github.com", "username": "ada"}
    commit = {"id": hash, "message": message, "timestamp": "2024-01-01T00:00:00Z", "author": author, "added": ["api/a"]}
    return delivered("push", hook(None, ref=ref, commits=[commit]))


@pytest.mark.parametrize("order", [1, -1])
async def test_git_and_github_meet_whichever_comes_first(take, ws, repository, tmp_path, order):
    repository.git("remote", "add", "origin", "git@github.com:Acme/Shop.git")
    files = {"CODEOWNERS": "/api/ @acme/web\n", "api/a": "", "pay/b": "", "lib/money/package.json": '{"name": "money"}'}
    hash = repository.commit(files, "Fixes #1, fixes #2", ADA)
    dump = tmp_path / "dump"
    save(dump, "items.json", issue(1), pull(2, merge_commit_sha=hash))
    changed = ("api/v1/b.py", "lib/money/src/a.js", "notes/c.txt", "pay/b")
    save(dump, "pulls/2/files.json", [{"filename": one, "blob_url": f"{WEB}/blob/{hash}/{one}"} for one in changed])
    save(dump, "teams.json", team(1, "web") | {"members": [user("ada")]})
    later = pushed("e" * 40, "Not in the clone yet")
    for source in [repository.path, dump, pushed(hash, "Fixes #1, fixes #2"), later][::order]:
        assert (await take(source, maps=MAPS if source == repository.path else Maps())).failed == 0
    assert (await take(repository.path, maps=MAPS)).removed == 0

    commit = "Fixes #1, fixes #2"
    assert await holding(ws, "RESOLVES") == {(commit, "Totals are wrong")}
    assert await holding(ws, "REFERENCES") == {(commit, "Round once")}
    assert (commit, "Round once") in await holding(ws, "PART_OF")
    touched = {(start, end) for start, end in await holding(ws, "TOUCHES_COMPONENT") if start != commit}
    assert touched == {
        *(("Round once", one) for one in ("api", "lib/money", "Payments")),
        ("Not in the clone yet", "api"),
    }
    assert await holding(ws, "MEMBER_OF") == {("Ada Lovelace", "@acme/web")}
    counts = [(await ws.reader.entity_count(type)).value for type in ("repo", "person", "team", "commit")]
    assert counts == [1, 1, 1, 2]
    assert [one.name for one in await ws.reader.resolve("#2", None, 5)] == ["Round once"]

    await take(delivered("team", hook("deleted", team=team(1, "web"))))
    await take(delivered("repository", hook("deleted")))
    assert await holding(ws, "MEMBER_OF") == set()
    assert ("api", "@acme/web") in await holding(ws, "OWNED_BY")
    left = (await documents(ws)).keys()
    assert left >= {":CODEOWNERS", f":{hash}", ":" + "e" * 40}
    assert left.isdisjoint({"#1", "#2"})


async def test_a_mapped_component_needs_no_clone(take, ws, tmp_path):
    on_diff = {"id": 1, "path": "src/pay/card.py", "body": "Hm", "user": user("grace"), "created_at": day(2)}
    path = save(tmp_path, "pull.json", {"pull": pull(2), "comments": [on_diff]})
    await take(path, maps=Maps(PathMaps({"src/pay": "Payments", "src/mail": "Mail"})))
    assert await holding(ws, "TOUCHES_COMPONENT") == {("Round once", "Payments")}


async def test_a_linked_page_and_a_ticket_are_implemented_once_they_arrive(take, ws, tmp_path):
    await take(save(tmp_path, "pull.json", pull(2, body="UTF-8, by https://notion.so/" + "a" * 32, head="eng-7-x")))
    page = doc("Design", type="page", aliases=(notion_alias("a" * 32),))
    await ws.write(page, doc("Rounding", type="ticket", aliases=(Alias("ticket_key", "ENG-7"),)))
    assert await holding(ws, "IMPLEMENTS") == {("Round once", "Design"), ("Round once", "Rounding")}


async def test_a_push_to_another_branch_makes_no_commit(take):
    assert (await take(pushed("e" * 40, "Fixes #1", "refs/heads/draft"))).added == 0
