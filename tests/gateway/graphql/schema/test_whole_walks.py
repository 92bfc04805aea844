"""The paged walks, and the bounds that they make visible."""

from dataclasses import replace
from itertools import pairwise

from graph.read import experts, reach
from tests.gateway.graphql.schema.client import Api, iso, link, page

TOTALS = "totalCount totalCountIsExact complete"
HUB = """
MATCH (hub:Entity {id: $hub}) UNWIND range(1, $leaves) AS n
CREATE (leaf:Entity {id: hub.id + n, workspace_id: $workspace, type: 'service', name: 'leaf ' + n, source: 'manual',
  source_id: toString(n), created_at: 0, updated_at: 0})
CREATE (leaf)-[:DEPENDS_ON {id: leaf.id, fact_id: leaf.id, from_id: leaf.id, to_id: hub.id, created_at: 0,
  relationship_type: 'DEPENDS_ON', confidence: 1.0 - n % 3 / 10.0, detected_by: 'rule'}]->(hub)
"""


async def walk(api, id_, field):
    """The names at the ends, the total, whether that is exact, and whether the walk is complete."""
    (found,) = (await api.entity(id_, f"{field} {{ nodes {{ end {{ name }} }} {TOTALS} }}")).values()
    return [one["end"]["name"] for one in found.pop("nodes")], *found.values()


async def test_a_hub_with_5000_dependents_has_the_right_total_and_pages_to_the_last(api, database):
    hub, other = await api.entities("service", "hub", "other")
    await api.relate(link(hub, "DEPENDS_ON", other))
    await database.execute(HUB, hub=hub, leaves=5000, workspace=api.scope.workspace)
    query = f"""query($id: ID!, $after: String) {{ entity(id: $id) {{
        dependentsConnection(first: 2000, after: $after) {{
        {TOTALS} nodes {{ confidence relationships {{ id }} }} pageInfo {{ hasNextPage endCursor }} }} }} }}"""
    seen, after = [], None
    async with Api.open(api.services, api.scope, max_page_size=2000) as roomy:
        for more in (True, True, False):
            found = (await roomy.one(query, id=hub, after=after))["dependentsConnection"]
            assert (found["totalCount"], found["complete"], found["pageInfo"]["hasNextPage"]) == (5000, True, more)
            seen, after = seen + found["nodes"], found["pageInfo"]["endCursor"]
    assert len({one["relationships"][0]["id"] for one in seen}) == len(seen) == 5000
    assert seen == sorted(seen, key=lambda one: -one["confidence"])

    search = "query($a: ID!, $b: ID!) { pathSearch(from: $a, to: $b, first: 2) { complete paths { confidence } } }"
    assert await api.one(search, a=f"{hub}3", b=other) == {"complete": False, "paths": [{"confidence": 1.0}]}


async def test_a_walk_says_whether_its_hops_or_a_safety_bound_left_anything_out(api, monkeypatch):
    names = list("abcdefghi")
    ids = await api.entities("service", *names)
    chain = [link(later, "DEPENDS_ON", earlier, since=iso(2020)) for earlier, later in pairwise(ids)]
    await api.relate(*chain, link(ids[0], "DEPENDS_ON", ids[-1], since=iso(2020)))
    first, whole = ids[0], "dependentsConnection(maxHops: null)"
    assert await walk(api, first, "dependentsConnection") == (["b", "c"], 2, True, False)
    assert await walk(api, first, whole) == (names[1:], 8, True, True)
    assert await walk(api, ids[-1], "dependenciesConnection(maxHops: null, first: 1)") == (["h"], 8, True, True)
    assert await walk(api, first, 'dependentsConnection(asOf: "2019-01-01")') == ([], 0, True, True)
    search = "query($a: ID!, $b: ID!) { pathSearch(from: $a, to: $b) { complete paths { confidence } } }"
    assert await api.one(search, a=first, b=ids[2]) == {"complete": True, "paths": [{"confidence": 1.0}]}

    for bound, value, exact in (("MOST_ENDS", 3, False), ("MOST_LEVELS", 3, False), ("MOST_ENDS", 8, True)):
        with monkeypatch.context() as patch:
            patch.setattr(reach, bound, value)
            assert await walk(api, first, whole) == (names[1 : value + 1], value, exact, exact)
    for arguments, code in (
        ("maxHops: 0", "INVALID_INPUT"),
        ("maxHops: 7", "LIMIT_EXCEEDED"),
        ('after: "x"', "INVALID_INPUT"),
    ):
        query = f"query($id: ID!) {{ entity(id: $id) {{ dependentsConnection({arguments}) {{ complete }} }} }}"
        assert (await api.error(query, id=first))[0] == code


async def test_each_paged_form_agrees_with_its_list(api):
    part, system = await api.entities("project", "part", "system")
    (red, inner, empty, far), (goal,) = await api.entities("team", *"wxyz"), await api.entities("goal", "goal")
    (ada, bo), tickets = await api.entities("person", "ada", "bo"), await api.entities("ticket", "t1", "t2", "t3")
    (outer,) = await api.entities("project", "outer")
    stated = [{"type": "POLICY", "text": "Never round twice.", "confirmed": True}]
    (belief,) = (await api.mutate("upsertBeliefs", stated, "beliefs { id }"))["beliefs"]
    await api.relate(
        *(link(a, "PART_OF", b) for a, b in ((part, system), (system, outer), (inner, red))),
        *(link(a, "OWNED_BY", b) for a, b in ((system, red), (system, empty), (outer, far))),
        *(link(a, "MEMBER_OF", b) for a, b in ((ada, red), (ada, inner), (bo, inner))),
        *(link(a, "BLOCKED_BY", b) for a, b in (tickets[:2], tickets[1:])),
        link(outer, "ALIGNS_WITH_GOAL", goal),
        link(belief["id"], "CONSTRAINS", system),
    )
    for id_, name, arguments, total in (
        (part, "owners", "", 2),
        (part, "owners", "(openTeams: true)", 3),
        (red, "members", "", 2),
        (tickets[0], "blockers", "(maxHops: 2)", 2),
        (part, "alignment", "", 2),
    ):
        listed = await api.ends(id_, name + arguments)
        assert await walk(api, id_, f"{name}Connection{arguments}") == (listed, total, True, True)


async def test_several_starts_share_one_walk_that_takes_the_surest_path_and_counts_nothing_hidden(api, graph):
    a, b, c, d, e = await api.entities("service", *"abcde")
    (secret,) = await api.documents(page("Plan", "x" * 30, audience=["board"]))
    await api.relate(
        *(
            link(start, "DEPENDS_ON", end, confidence=sure)
            for start, end, sure in ((c, a, 0.85), (c, b, 0.9), (b, a, 1))
        ),
        link(d, "DEPENDS_ON", c, evidence=[{"documentId": secret}]),
        link(e, "DEPENDS_ON", d),
    )
    found = await reach.reach(graph.walker(api.scope), [a, b], ["DEPENDS_ON"], "in")
    assert [(path.end_id, len(path.edges), path.confidence) for path in found.paths] == [
        (c, 1, 0.9),
        (d, 2, 0.9),
        (e, 3, 0.9),
    ]
    outside = await reach.reach(graph.walker(replace(api.scope, groups=())), [a, b], ["DEPENDS_ON"], "in", 1)
    assert outside == reach.Reach(found.paths[:1], complete=True, goes_further=False)


async def test_experts_say_when_a_bound_left_work_uncounted(api, monkeypatch):
    whole, part, piece = await api.entities("component", "whole", "part", "piece")
    await api.relate(link(part, "PART_OF", whole), link(piece, "PART_OF", part))
    touched = [{"entityId": piece, "role": "COMPONENT"}]
    await api.documents(*(page(name, type="commit", author={"id": name}, entities=touched) for name in "abc"))
    field = f"expertsConnection(first: 2) {{ {TOTALS} pageInfo {{ hasNextPage }} }}"
    found = (await api.entity(whole, field))["expertsConnection"]
    assert list(found.values()) == [3, True, True, {"hasNextPage": True}]
    for bound in ("WORKS_COUNTED", "EDGES_SCANNED", "MOST_PARTS", "PART_DEPTH"):
        with monkeypatch.context() as patch:
            patch.setattr(experts, bound, 1)
            assert (await api.entity(whole, field))["expertsConnection"]["complete"] is False
