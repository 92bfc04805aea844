"""Experts, history and owners of the paths of an imported repository."""

from dataclasses import replace
from functools import partial

import pytest

from gateway.agents.tool_calls import call_tool
from ingest.pipeline.importer import Options, import_source
from tests.ingest.samples import Repository

ADA, BO, CY = "Ada Lovelace <ada@acme.test>", "Bo Berg <bo@acme.test>", "Cy Twombly <cy@acme.test>"
RELEASER = "shipbot <ship@acme.test>"
RULES = "* @acme/all\n/pay/ @bberg @cy\n*.rs @acme/rust\n"
LINES = "".join(f"line {number}\n" for number in range(40))


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path / "shop")


@pytest.fixture
def take(api, repository, tmp_path):
    def run(**options):
        return import_source(
            api.services.storage, api.scope, str(repository.path), tmp_path, Options("shop", **options)
        )

    return run


async def path(api, name, fields, arguments=""):
    return await api.one(f"query($p: String!) {{ repositoryPaths(path: $p {arguments}) {{ {fields} }} }}", p=name)


async def asked(api, question, fields="answers { end { name } }"):
    return await api.one(f"query($q: String!) {{ search(query: $q) {{ {fields} }} }}", q=question)


async def answers(api, question):
    return [one["end"]["name"] for one in (await asked(api, question))["answers"]]


async def test_history_and_expertise_follow_moves_and_leave_out_routine_work(api, repository, take):
    repository.commit({"billing/go.mod": "module pay", "billing/net/dial.go": LINES}, "Dial over TLS", ADA)
    repository.commit({"billing/net/dial.go": LINES + "a", "billing/net/old.go": "x"}, "Pin the TLS certificate", ADA)
    repository.commit({"billing/net/old.go": None, "billing/round.go": "r"}, "Round once", BO)
    repository.git("mv", "billing", "pay")
    repository.commit({}, "Rename billing", CY)
    repository.commit({"pay/net/dial.go": LINES + "b"}, "Run gofmt", CY)
    for number in range(4):
        message = f"Sync the TLS roots\n\nCo-authored-by: {CY}"
        repository.commit({"pay/roots.go": str(number)}, message, RELEASER)
    await take()
    await api.indexed()

    fields = (
        "isFolder lastChange { title } history(first: 3) { totalCount nodes { title } } experts { person { name } }"
    )
    (file,), (folder,) = await path(api, "pay/net/dial.go", fields), await path(api, "./Pay/net/", fields)
    titles = [one["title"] for one in file["history"]["nodes"]]
    assert titles == ["Run gofmt", "Rename billing", "Pin the TLS certificate"]
    assert (file["lastChange"]["title"], file["history"]["totalCount"]) == ("Run gofmt", 4)
    assert (folder["isFolder"], folder["history"]["totalCount"]) == (True, 5)
    assert file["experts"] == [{"person": {"name": "Ada Lovelace"}}]
    assert await answers(api, "who knows about pay") == ["Ada Lovelace", "Bo Berg"]
    assert await answers(api, "who knows about pay/round.go") == ["Bo Berg"]
    assert await answers(api, "who knows about TLS") == ["Ada Lovelace"]
    assert await answers(api, "who knows about zeppelins") == []
    (expert,) = await api.one('{ experts(topic: "tls") { authored relationships { from { name } } } }')
    assert (expert["authored"], expert["relationships"][0]["from"]["name"]) == (2, "Pin the TLS certificate")


async def test_a_branch_with_its_own_root_does_not_take_the_main_lines_files(api, repository, take):
    repository.commit({"Makefile": "main"}, "Build the shop", ADA)
    repository.git("switch", "--orphan", "store")
    repository.commit({"Makefile": LINES}, "Build the store", BO)
    repository.commit({"Makefile": None, "store/Makefile": LINES}, "Move into a folder", BO)
    repository.git("switch", "main")
    repository.git("merge", "--allow-unrelated-histories", "store", "-m", "Merge")
    await take()
    for name, titles in (
        ("Makefile", ["Build the shop"]),
        ("store/Makefile", ["Move into a folder", "Build the store"]),
    ):
        (found,) = await path(api, name, "history { nodes { title } }")
        assert [one["title"] for one in found["history"]["nodes"]] == titles


async def test_a_path_that_the_repository_lacks_is_said_to_be_missing(api, repository, take):
    repository.commit({"CODEOWNERS": RULES, "pay/a.go": "", "pay/gone.go": "", "tools/b.sh": ""})
    repository.commit({"pay/gone.go": None})
    await take()
    missing = partial(asked, api, fields="answers { confidence } missingPaths { path wouldBeOwnedBy }")
    for name, owners in (("pay/gone.go", ["@bberg", "@cy"]), ("pay/new/c.rs", ["@acme/rust"]), ("x.go", ["@acme/all"])):
        found = await missing(f"who owns {name}")
        assert (found["answers"], [sorted(one["wouldBeOwnedBy"]) for one in found["missingPaths"]]) == ([], [owners])
    assert await answers(api, "who owns tools/b.sh") == ["@acme/all"]
    assert await path(api, "pay/gone.go", "exists", 'asOf: "2024-01-01T12:00:00Z"') == [{"exists": True}]
    told = await call_tool(api.services, api.scope, "owners", {"name": "pay/gone.go"})
    assert [one["exists"] for one in told["missingPaths"]] == [False]
    told = await call_tool(api.services, api.scope, "owners", {"name": "tools/b.sh"})
    assert [one["name"] for one in told["owners"]] == ["@acme/all"]


async def test_paths_have_the_repositorys_audience_and_are_erased_with_it(api, repository, take):
    repository.commit({"pay/a.go": ""})
    await take(audience=("core",))
    graph = api.services.graph
    for groups, count in ((("core",), 1), (("sales",), 0)):
        paths = graph.walker(replace(api.scope, groups=groups)).repo_paths
        assert [len(await paths.find(name)) for name in ("pay", "pay/b.go", "c.go")] == [count] * 3
    await graph.erase_source(api.scope, "shop")
    nodes = await graph.database.read("backup/nodes", workspace=api.scope.workspace, left_out=[])
    assert not [one for one in nodes if "RepoFile" in one["labels"]]


async def test_a_handle_joins_its_commits_on_proof_and_is_suggested_on_a_hint(api, repository, take):
    mailmap = "Ada Lovelace <ada@acme.test> <7+countess@users.noreply.github.com>\n"
    listed = "- [Bo Berg](https://github.com/bberg), Acme\n"
    files = {".mailmap": mailmap, "CODEOWNERS": f"{RULES}/docs/ @countess\n", "MAINTAINERS.md": listed}
    for author in ("Ada <7+countess@users.noreply.github.com>", BO, CY):
        repository.commit(files, author=author)
    await take()
    await take()
    assert await api.one('{ resolve(name: "@countess") { name } }') == [{"name": "Ada Lovelace"}]
    queue = (await api.one("{ reviewQueue { nodes { from { name } to { name } } } }"))["nodes"]
    assert sorted((one["from"]["name"], one["to"]["name"]) for one in queue) == [
        ("@bberg", "Bo Berg"),
        ("@cy", "Cy Twombly"),
    ]


async def test_placeholders_are_listed_and_counted_only_when_asked_for(api, repository, take):
    repository.commit({}, "Fixes #7")
    await take()
    listing = '{{ entities(type: "issue", first: 0, includePlaceholders: {}) {{ totalCount }} }}'
    assert [(await api.one(listing.format(asked)))["totalCount"] for asked in ("false", "true")] == [0, 1]
    assert (await api.one("{ status { entities } }"))["entities"] == 3


async def test_a_path_has_its_past_under_an_old_name_and_is_absent_while_deleted(api, repository, take):
    repository.commit({"a/old.py": LINES, "a/back.py": "x", "a/stays.py": ""}, "Write it")
    repository.commit({"a/old.py": None, "b/new.py": LINES, "a/back.py": None}, "Move it")
    repository.commit({"a/back.py": "y"})
    await take()
    on = [f'asOf: "2024-01-0{number}T12:00:00Z"' for number in (1, 2, 3)]
    assert await path(api, "a/old.py", "lastChange { title }", on[0]) == [{"lastChange": {"title": "Write it"}}]
    assert [(await path(api, "a/back.py", "exists", one))[0]["exists"] for one in on] == [True, False, True]
