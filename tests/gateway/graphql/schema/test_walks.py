from datetime import UTC, datetime, timedelta

from tests.gateway.graphql.schema.client import iso, link, page


def now():
    return datetime.now(UTC).isoformat()


async def test_a_handover_and_back_gives_the_right_owner_at_three_dates(api):
    (service,), (a, b) = await api.entities("service", "api"), await api.entities("team", "A", "B")
    for team, since, until in ((a, 2020, 2022), (b, 2022, 2024), (a, 2024, None)):
        (edge,) = await api.relate(link(service, "OWNED_BY", team, since=iso(since)))
        if until:
            ended = await api.mutate(
                "endRelationships", {"ids": [edge["id"]], "at": iso(until)}, "relationships { until }"
            )
            assert ended == {"relationships": [{"until": iso(until)}]}
    owners = [await api.ends(service, f'owners(asOf: "{iso(year)}")') for year in (2019, 2021, 2023, 2025)]
    assert owners == [[], ["A"], ["B"], ["A"]]
    events = (await api.entity(service, "timeline { nodes { at kind relationship { to { name } } } }"))["timeline"]
    assert [(one["at"][:4], one["kind"][13:], one["relationship"]["to"]["name"]) for one in events["nodes"]] == [
        ("2024", "BEGAN", "A"),
        ("2024", "ENDED", "B"),
        ("2022", "BEGAN", "B"),
        ("2022", "ENDED", "A"),
        ("2020", "BEGAN", "A"),
    ]


async def test_known_at_answers_with_what_was_on_record_then(api):
    (service,), (team,) = await api.entities("service", "api"), await api.entities("team", "A")
    before = now()
    (edge,) = await api.relate(link(service, "OWNED_BY", team, since=iso(2020)))
    between = now()
    await api.mutate("retractRelationships", {"ids": [edge["id"]]}, "relationships { retractedAt }")
    owners = [
        await api.ends(service, f'owners(asOf: "{iso(2021)}", knownAt: "{at}")') for at in (before, between, now())
    ]
    assert owners == [[], ["A"], []]
    found = await api.entity(service, f'relationships(knownAt: "{between}") {{ nodes {{ evidence {{ actor }} }} }}')
    assert found["relationships"]["nodes"] == [{"evidence": [{"actor": "local"}]}]
    await api.relate(link(service, "OWNED_BY", team, since=iso(2020)))
    assert await api.ends(service, "owners") == ["A"]


async def test_an_owning_team_opens_into_its_members_and_its_subteams(api):
    (service,), (team, part), (ada, bob) = (
        await api.entities("service", "api"),
        await api.entities("team", "Core", "Core EU"),
        await api.entities("person", "Ada", "Bob"),
    )
    await api.relate(
        link(service, "OWNED_BY", team),
        link(part, "PART_OF", team),
        link(ada, "MEMBER_OF", team),
        link(bob, "MEMBER_OF", part),
    )
    assert await api.ends(service, "owners(openTeams: true)") == await api.ends(team, "members") == ["Ada", "Bob"]


async def test_blockers_dependencies_and_alignment_follow_their_own_edges(api):
    (one, two, three), (project, base), (goal,) = (
        await api.entities("ticket", "T1", "T2", "T3"),
        await api.entities("project", "Launch", "Base"),
        await api.entities("goal", "Grow"),
    )
    (belief,) = (await api.mutate("upsertBeliefs", [{"type": "PRINCIPLE", "text": "Ship small"}], "beliefs { id }"))[
        "beliefs"
    ]
    await api.relate(
        *(link(a, "BLOCKED_BY", b) for a, b in ((one, two), (two, three), (three, one))),
        link(one, "PART_OF", project),
        link(project, "DEPENDS_ON", base),
        link(project, "ALIGNS_WITH_GOAL", goal),
        link(belief["id"], "CONSTRAINS", goal),
    )
    assert await api.ends(one, "blockers") == ["T2", "T3"]
    assert await api.ends(project, "dependencies") == ["Base"]
    assert await api.ends(one, "alignment") == ["Grow", "Ship small"]
    assert await api.entity(goal, "beliefs { text links { type } }") == {
        "beliefs": [{"text": "Ship small", "links": [{"type": "CONSTRAINS"}]}]
    }


async def test_a_neighborhood_keeps_to_its_hops_types_and_confidence(api):
    (a, b, c, d), (note,) = await api.entities("service", *"abcd"), await api.documents(page("note"))
    await api.relate(
        link(a, "DEPENDS_ON", b),
        link(b, "DEPENDS_ON", c),
        link(c, "DEPENDS_ON", a, confidence=0.3),
        link(c, "DEPENDS_ON", d),
        link(note, "REFERENCES", a),
    )

    async def around(arguments):
        fields = "nodes { name } edges { id } documents { title } truncated"
        found = await api.one(f'{{ neighborhood(seeds: ["{a}", "unknown"], {arguments}) {{ {fields} }} }}')
        return (
            sorted(one["name"] for one in found["nodes"]),
            len(found["edges"]),
            len(found["documents"]),
            found["truncated"],
        )

    assert await around("maxHops: 1") == (["a", "b", "c", "note"], 3, 1, False)
    assert await around('maxHops: 2, types: ["DEPENDS_ON"], minConfidence: 0.5') == (["a", "b", "c"], 2, 0, False)
    assert await around("maxHops: 3") == (["a", "b", "c", "d", "note"], 5, 1, False)
    assert (await around("first: 2"))[3] is True
    assert (await api.error(f'{{ neighborhood(seeds: ["{a}"], maxHops: 4) {{ truncated }} }}'))[0] == "LIMIT_EXCEEDED"


async def test_paths_come_shortest_then_surest_and_respect_time(api):
    a, b, c, d, e = await api.entities("service", *"abcde")
    await api.relate(
        link(a, "DEPENDS_ON", b, confidence=0.5),
        link(d, "DEPENDS_ON", b),
        link(a, "DEPENDS_ON", c),
        link(c, "DEPENDS_ON", d),
        link(c, "DEPENDS_ON", e),
        link(e, "DEPENDS_ON", d),
        link(a, "DEPENDS_ON", d, since=iso(2020), until=iso(2021)),
    )

    async def found(arguments=""):
        paths = await api.one(
            f'{{ paths(from: "{a}", to: "{d}", {arguments}) {{ confidence end {{ id }} relationships {{ id }} }} }}'
        )
        assert {path["end"]["id"] for path in paths} <= {d}
        return [(len(path["relationships"]), path["confidence"]) for path in paths]

    assert await found() == [(2, 1), (2, 0.5), (3, 1)]
    assert await found("maxHops: 1") == []
    assert await found(f'first: 1, asOf: "{iso(2020, 6)}"') == [(1, 1)]


async def test_experts_count_recent_work_and_reviews_on_the_parts_and_leave_out_bots(api):
    (service,), (component,), (rita,) = (
        await api.entities("service", "api"),
        await api.entities("component", "api/auth"),
        await api.entities("person", "Rita"),
    )
    work = [("Old Timer", 1500)] * 5 + [("Ada", 10)] * 2 + [("dependabot[bot]", 1)] * 6
    touches = [{"entityId": component, "role": "COMPONENT"}]
    ids = await api.documents(
        *(
            page(f"pr {n}", type="pull_request", author={"displayName": name}, entities=touches)
            | {"occurredAt": (datetime.now(UTC) - timedelta(days=days)).isoformat()}
            for n, (name, days) in enumerate(work)
        )
    )
    await api.relate(link(component, "PART_OF", service), link(ids[5], "REVIEWED_BY", rita))
    found = (await api.entity(service, "experts { person { name } authored reviewed score }"))["experts"]
    assert [(one["person"]["name"], one["authored"], one["reviewed"]) for one in found] == [
        ("Ada", 2, 0),
        ("Old Timer", 5, 0),
        ("Rita", 0, 1),
    ]
    assert round(sum(one["score"] for one in found), 6) == 1


async def test_search_as_of_finds_the_text_that_held_then(api):
    await api.documents(page("Travel", "Trains only.", occurredAt=iso(2020)))
    await api.documents(page("Travel", "Flights are allowed.", occurredAt=iso(2024)))
    await api.indexed()
    query = 'query($at: DateTime) { search(query: "travel", asOf: $at) { hits { chunk { text } } } }'
    texts = [
        [hit["chunk"]["text"] for hit in (await api.one(query, at=at))["hits"]] for at in (iso(2019), iso(2022), None)
    ]
    assert texts == [[], ["Trains only."], ["Flights are allowed."]]


async def test_the_feed_lists_what_changed_between_two_dates_in_pages(api):
    await api.documents(page("before"))
    since = now()
    (id_,), (team,) = await api.documents(page("a")), await api.entities("team", "red")
    await api.relate(link(id_, "OWNED_BY", team))
    await api.documents(page("a", "Changed."))
    until = now()
    await api.documents(page("after"))
    query = """query($since: DateTime, $until: DateTime, $after: String) {
      changes(since: $since, until: $until, first: 3, after: $after) {
        nodes { kind action entity { name } relationship { type } } pageInfo { endCursor hasNextPage } } }"""
    first = await api.one(query, since=since, until=until)
    second = await api.one(query, since=since, until=until, after=first["pageInfo"]["endCursor"])
    assert [tuple(one.values()) for one in first["nodes"] + second["nodes"]] == [
        ("DOCUMENT", "added", {"name": "a"}, None),
        ("ENTITY", "added", {"name": "red"}, None),
        ("RELATIONSHIP", "added", None, {"type": "OWNED_BY"}),
        ("DOCUMENT", "changed", {"name": "a"}, None),
    ]
    assert (first["pageInfo"]["hasNextPage"], second["pageInfo"]["hasNextPage"]) == (True, False)
