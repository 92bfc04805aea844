from graph.model.drafts import Alias, Batch, Claim, DocumentDraft, Key, Placeholder
from tests.ingest.sources.git.shop import day

BOT = "dependabot[bot] <1+dependabot[bot]@users.noreply.github.com>"
NOTES = "Bump log from 1.0 to 1.1\n\nRelease notes\n- Fixes #7\n- See ENG-4 and https://log.test/notes"


async def test_a_revert_undoes_its_target_and_resolves_nothing_until_it_is_reverted(repository, shop):
    fix = repository.commit({"a.py": "1"}, "Fix #7: raise the limit for ENG-4")
    await shop.take(repository.path)
    revert = repository.commit(
        {"a.py": "0"}, f'Revert "Fix #7: raise the limit for ENG-4"\n\nThis reverts commit {fix}.'
    )
    again = repository.commit({"a.py": "1"}, f"Revert the revert\n\nThis reverts commit {revert[:9]}.")
    await shop.take(repository.path)
    assert await shop.edges(fix, ("RESOLVES",), "commit") == {("#7", day(1), day(2)), ("#7", day(3), None)}
    assert await shop.edges(revert, ("RESOLVES", "IMPLEMENTS"), "commit") == set()
    assert await shop.edges(revert, ("REVERTS",), "commit") == {("Fix #7: raise the limit for ENG-4", day(2), None)}
    assert len(await shop.edges(again, ("REVERTS",), "commit")) == 1
    assert await shop.is_settled(repository.path)


def test_a_squashed_revert_finds_its_target_by_the_subject_that_it_quotes(repository, read):
    target = repository.commit({"a.py": "1"}, "Cache totals (#3)")
    revert = repository.commit({"a.py": "0"}, f'Revert "Cache totals (#3)" (#4)\n\nThis reverts commit {"e" * 40}.')
    assert read(repository.path).ends(revert, "REVERTS") == {target}


def test_reverting_a_merge_undoes_its_branch(repository, read):
    repository.commit({"a.py": ""})
    repository.git("switch", "-c", "side")
    fix = repository.commit({"b.py": ""}, "Fixes #7")
    repository.git("switch", "main")
    repository.git("merge", "--no-ff", "side", "-m", "Merge")
    repository.day += 1
    repository.git("revert", "--no-edit", "-m", "1", "HEAD")
    claims = read(repository.path).documents[fix].claims
    assert [one.until for one in claims if one.type == "RESOLVES"] == [day(3)]


async def test_a_dependency_bots_notes_are_dropped_even_from_an_earlier_import(repository, shop):
    bump = repository.commit({"api/go.mod": "module api"}, NOTES, BOT)
    fixes = Claim("RESOLVES", Placeholder(Alias("item", "shop#7"), "issue"))
    earlier = DocumentDraft(Key("commit", "git", f"shop:{bump}"), "Bump", NOTES, occurred_at=day(1), claims=(fixes,))
    await shop.graph.write(shop.scope, Batch([earlier], origin="shop"))
    await shop.take(repository.path)
    reader = shop.graph.reader(shop.scope)
    (commit,) = await reader.resolve(bump)
    assert (await reader.versions([commit.version_id]))[commit.version_id].text == "Bump log from 1.0 to 1.1"
    assert await shop.edges(bump, ("RESOLVES", "REFERENCES", "TOUCHES_COMPONENT"), "commit") == {("api", day(1), None)}


def test_an_agent_keeps_its_message(repository, read):
    commit = repository.commit({"a.py": ""}, "Round once\n\nFixes #7", "helper[bot] <helper@acme.test>")
    assert len(read(repository.path).ends(commit, "RESOLVES")) == 1


def test_going_back_to_an_older_way_is_no_revert(repository, read):
    commit = repository.commit({"a.py": ""}, "Revert to polling when the socket drops\n\nFixes #2")
    assert len(read(repository.path).ends(commit, "RESOLVES")) == 1


def test_a_reapplied_commit_undoes_its_revert(repository, read):
    *_, revert, again = (repository.commit({}, one) for one in ("Cache", 'Revert "Cache" (#4)', 'Reapply "Cache"'))
    assert read(repository.path).ends(again, "REVERTS") == {revert}
