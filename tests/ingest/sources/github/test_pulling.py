import json
import time

import httpx
import pytest
from pydantic import ValidationError

from graph.model.errors import Forbidden, NotFound
from graph.model.ids import entity_id
from ingest import http_client as client
from ingest.connector import Context
from ingest.service import Pull
from ingest.sources.github.api import limited
from ingest.sources.github.places import Place
from ingest.sources.github.pulling import pull as run_pull
from tests.ingest.sources.github.records import (
    ORGANIZATION,
    REMOTE,
    SHOP,
    TOOLS,
    Api,
    comment,
    config,
    day,
    delivered,
    documents,
    holding,
    hook,
    issue,
    pull,
    repository,
    save,
    team,
    user,
)


async def test_every_page_is_read_and_then_only_what_changed(sync, api, ws):
    assert (await sync(full=True)).added == 6
    assert await holding(ws, "RESOLVES") == {("Round once", "Totals are wrong")}
    assert await holding(ws, "REVIEWED_BY") == {("Round once", "@grace"), ("Round once", "@alan")}
    assert (await documents(ws))["#1"].count("Said") == 3
    seq = await ws.reader.seq()
    assert ((await sync(full=True)).unchanged, await ws.reader.seq()) == (6, seq)
    assert not any(one.url.path.endswith("timeline") for one in api.requests)

    api.routes[f"{SHOP}/issues"][0]["updated_at"] = day(11)
    api.routes[f"{SHOP}/issues/1/timeline"].pop()
    api.routes[f"{SHOP}/pulls/comments"] = [comment(6, pull(2), "Mended", path="api/a.py", updated_at=day(11))]
    assert (await sync()).changed == 2
    assert api.requests[1].url.params["since"] == "2024-03-10T11:58:00Z"
    texts = await documents(ws)
    assert (texts["#1"].count("Said"), "Mended" in texts["#2"], len(texts)) == (2, True, 6)


async def test_only_a_listing_that_was_whole_in_one_run_prunes(sync, api, ws):
    await sync(full=True)
    del api.routes[f"{SHOP}/issues"][0]
    api.routes[f"{SHOP}/releases"] = []
    api.intercept = lambda request: httpx.Response(401) if request.url.params.get("page") == "2" else None
    with pytest.raises(Forbidden):
        await sync(full=True)
    api.intercept = lambda request: None
    assert (await sync(full=True)).removed == 0
    assert api.requests[1].url.params["page"] == "2"
    assert (await sync(full=True)).removed == 2
    assert (await documents(ws)).keys() == {"#2", "#3", "#4", "#5"}


async def test_a_repository_that_fails_keeps_no_other_out(sync, api, ws):
    api.intercept = lambda request: httpx.Response(404) if "gone" in request.url.path else None
    with pytest.raises(NotFound, match="acme/gone"):
        await sync(full=True, repositories=["acme/gone", "acme/shop"])
    assert len(await documents(ws)) == 6


async def test_an_organization_brings_its_teams_and_loses_what_has_gone(sync, api, ws):
    api.routes |= {
        "/orgs/acme/repos": [repository()],
        "/orgs/acme/teams": [team(1, "web"), team(2, "ops")],
        "/orgs/acme/teams/web/members": [user("ada"), user("alan"), user("grace")],
        "/orgs/acme/teams/web/repos": [repository(permissions={"admin": True})],
    }
    await sync(full=True, repositories=[], organization="acme")
    assert await holding(ws, "OWNED_BY") == {("acme/shop", "acme"), ("acme/shop", "@acme/web")}
    assert len(await holding(ws, "MEMBER_OF")) == 3
    assert [one.url.params["team_type"] for one in api.requests if one.url.path.endswith("teams")] == ["organization"]
    api.routes |= {"/orgs/acme/repos": [], "/orgs/acme/teams": [team(1, "web")]}
    api.routes["/orgs/acme/teams/web/members"] = [user("ada")]
    api.intercept = lambda request: httpx.Response(404) if request.url.path == SHOP else None
    assert ((await sync(full=True, **ORGANIZATION)).held, len(await documents(ws))) == (6, 6)
    await sync(full=True, confirm=True, **ORGANIZATION)
    assert await holding(ws, "MEMBER_OF") == {("@ada", "@acme/web")}
    assert (await documents(ws), (await ws.reader.entity_count("team")).value) == ({}, 1)


@pytest.mark.parametrize(
    ("path", "status", "added"),
    [
        ("/repos/acme/shop", 451, 1),
        ("/repos/acme/shop/releases", 422, 6),
        ("/repos/acme/shop/pulls/2/files", 500, 7),
        ("/repos/acme/shop/issues/1/timeline", 500, 6),
    ],
)
async def test_what_github_refuses_blocks_nothing_else_and_is_not_removed(sync, api, monkeypatch, path, status, added):
    monkeypatch.setattr(client, "FIRST_PAUSE_SECONDS", 0)
    tools = {"/repos/acme/tools": repository("acme/tools"), "/repos/acme/tools/issues": [issue(1, web=TOOLS)]}
    api.routes |= tools | {"/orgs/acme/repos": [repository(), repository("acme/tools")]}
    refuse = api.intercept = lambda request: httpx.Response(status) if request.url.path == path else None
    report = await sync(full=True, **ORGANIZATION)
    assert (report.added, any(str(status) in one for one in report.problems)) == (added, True)
    api.intercept = lambda request: None
    assert (await sync(full=True, **ORGANIZATION)).added == 7 - added
    api.intercept = refuse
    for one in api.routes[f"{SHOP}/issues"]:
        one["updated_at"] = day(11)
    assert (await sync(full=True, **ORGANIZATION)).removed == 0


def rename(api):
    """From acme/shop to acme/store. GitHub redirects from the old name."""
    api.routes |= {
        path.replace("shop", "store"): json.loads(json.dumps(found).replace("acme/shop", "acme/store"))
        for path, found in api.routes.items()
    }
    api.routes[SHOP] = api.routes["/repos/acme/store"]


@pytest.mark.parametrize("follows", [{}, ORGANIZATION], ids=["repositories", "organization"])
async def test_a_renamed_repository_moves_its_items_at_the_next_run(sync, take, api, ws, tmp_path, follows):
    api.routes |= {SHOP: repository(id=7), "/orgs/acme/repos": [repository(id=7)]}
    await sync(full=True, **follows)
    await ws.graph.erase(ws.scope, [entity_id(ws.scope.workspace, Place(REMOTE, "issue", 5).key)])
    rename(api)
    await sync(**follows)
    await take(save(tmp_path, "old.json", issue(1)))
    assert (await documents(ws)).keys() == {f"github.com/acme/store{one}" for one in ("#1", "#2", "#3", "#4", "@v1")}
    assert await holding(ws, "OWNED_BY") == {("acme/store", "acme")}
    assert (await ws.reader.entity_count("repo")).value == 1
    ids = [entity_id(ws.scope.workspace, Place(name, "issue", 1).key) for name in ("github.com/acme/store", REMOTE)]
    assert len(await ws.reader.entities(ids)) == 2
    await ws.graph.erase(ws.scope, ids[:1])
    assert await ws.reader.entities(ids) == {}


async def test_webhooks_know_a_transferred_repository_by_its_id(sync, take, api, ws):
    api.routes[SHOP] = repository(id=7)
    await sync(full=True)
    edited = issue(1, "Edited", web="https://github.com/globex/store", updated_at=day(11))
    await take(delivered("issues", hook("edited", issue=edited, repository=repository("globex/store", 7))))
    texts = await documents(ws)
    assert ("#1" in texts, texts["github.com/globex/store#1"].count("Said")) == (False, 3)
    await take(delivered("repository", hook("privatized", repository=repository("globex/store", 7, private=True))))
    assert await ws.seen_by("sales").reader.totals() == (0, 0)


def test_an_enterprise_server_is_asked_under_its_path_and_names_the_keys(tmp_path, monkeypatch):
    monkeypatch.setenv("CODE_TOKEN", "token-1")
    web = "https://git.acme.test/acme/shop"
    issues = [issue(number, web=web) for number in (1, 2, 3)]
    api = Api({SHOP: repository(html_url=web), f"{SHOP}/issues": issues}, "/api/v3")
    refusals = [httpx.Response(403, headers={"Retry-After": "0"}, json={"message": "secondary rate limit"})]
    api.intercept = lambda request: refusals.pop() if refusals else None
    source = config(url="https://git.acme.test/api/v3", token_env="CODE_TOKEN")
    items = run_pull(source, Pull({}, True, api.transport), Context(tmp_path))
    assert [one.key.source_id for one in items if getattr(one, "assemble", None)] == [
        f"git.acme.test/acme/shop#{n}" for n in "123"
    ]
    assert {(one.url.host, one.headers["authorization"]) for one in api.requests} == {
        ("git.acme.test", "Bearer token-1")
    }


def test_rate_limits_are_told_from_a_lack_of_rights(monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1000)
    spent = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "1300"}
    assert limited(httpx.Response(403, headers=spent)) == 301
    assert limited(httpx.Response(200, headers=spent)) is None
    assert limited(httpx.Response(403, json={"message": "You have exceeded a secondary rate limit"})) == 60
    assert limited(httpx.Response(403, json={"message": "Resource not accessible"})) is None


@pytest.mark.parametrize("wrong", [{"repositories": []}, {"repositories": ["shop"]}, {"repositories": ["acme/.."]}])
def test_a_source_must_name_what_it_follows(wrong):
    with pytest.raises(ValidationError):
        config(**wrong)


async def test_a_commits_account_is_joined_to_its_address(sync, take, api, ws, repository):
    repository.commit({"CODEOWNERS": "* @countess"})
    await take(repository.path)
    signed = {"commit": {"author": {"name": "Ada Lovelace", "email": "Ada@acme.test"}}}
    api.routes[f"{SHOP}/commits"] = [signed | {"author": {"login": "countess"}}, signed | {"author": None}]
    await sync()
    by_handle, by_address = [await ws.reader.resolve(name) for name in ("@countess", "ada@acme.test")]
    assert by_handle == by_address and [one.name for one in by_handle] == ["Ada Lovelace"]
