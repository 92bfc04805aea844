from graph.model.records import When
from tests.ingest.sources.git.shop import day


def approvers(*names, more=""):
    return f"approvers: [{', '.join(names)}]\nreviewers: [kim]\nemeritus_approvers: [oldhand]\n{more}"


async def test_owners_files_give_owners_and_teams_over_time(repository, shop):
    code = {"pkg/prune/a.go": "", "pkg/prune/tool/go.mod": "module tool", "pkg/graft/a.go": ""}
    repository.commit({**code, "OWNERS": approvers("leads"), "OWNERS_ALIASES": "aliases:\n  leads: [ivy]\n"})
    repository.commit({"pkg/prune/OWNERS": approvers("tom"), "pkg/graft/OWNERS": approvers("gus")})
    await shop.take(repository.path)
    repository.commit({"pkg/prune/OWNERS": approvers("tom", "noor", more="options: {no_parent_owners: true}")})
    repository.commit({"pkg/graft/OWNERS": None, "OWNERS_ALIASES": "aliases:\n  leads: [ada]\n"})
    assert (await shop.take(repository.path)).problems == []
    for path in ("pkg/prune/a.go", "pkg/prune/tool"):
        assert [await shop.asked(path, on) for on in (1, 2, None)] == ["leads", "@tom leads", "@noor @tom"]
    assert [await shop.asked("pkg/graft", on) for on in (1, 3, None)] == ["leads", "@gus leads", "leads"]
    (ivy,), reader = await shop.graph.reader(shop.scope).resolve("ivy"), shop.graph.reader(shop.scope)
    (edge,) = (await shop.graph.walker(shop.scope, When(as_of=day(2))).hop([ivy.id], ["MEMBER_OF"], "out", 5))[
        ivy.id
    ].steps
    assert (edge.edge.since, edge.edge.until, edge.end_id) == (day(1), day(4), (await reader.resolve("leads"))[0].id)
    assert await shop.is_settled(repository.path)


def test_the_filter_for_every_file_counts_and_others_are_reported(repository, read):
    repository.commit(
        {"OWNERS": 'filters:\n  ".*":\n    approvers:\n      - ada\n  "\\\\.sql$":\n    approvers: [dba]\n'}
    )
    found = read(repository.path)
    assert found.facts("OWNED_BY") == {("repo", "@ada"): "- ada"}
    assert "only the filter .* is applied" in found.problems[0]


def test_a_folder_with_no_parent_owners_and_no_approvers_inherits_nothing(repository, read):
    repository.commit({"OWNERS": approvers("ada"), "locked/OWNERS": "options: {no_parent_owners: true}"})
    found = read(repository.path)
    assert (found.ends("locked", "PART_OF"), found.ends("locked", "RELATES_TO")) == (set(), {"repo"})
