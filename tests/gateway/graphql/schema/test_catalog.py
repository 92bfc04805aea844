import uuid
from functools import reduce
from types import SimpleNamespace

import pytest

from benchmarks import catalog as benchmark
from graph.model.records import Scope
from graph.read.catalog import EntityFilter
from tests.gateway.graphql.schema.client import Api, iso, link, page
from tests.graph.drafting import year

LIST = """query($w: EntityWhere, $o: [EntityOrder!], $first: Int! = 50, $after: String) {
  entities(where: $w, orderBy: $o, first: $first, after: $after) {
    totalCount nodes { name } pageInfo { hasNextPage endCursor } } }"""
COUNTS = """query($by: EntityGrouping!, $w: EntityWhere, $first: Int! = 50, $after: String) {
  entityCounts(groupBy: $by, where: $w, first: $first, after: $after) {
    totalCount nodes { key count owner { name } } pageInfo { endCursor } } }"""
SEARCH = "query($q: String!, $f: SearchFilter) { search(query: $q, filter: $f) { degraded hits { entity { name } } } }"
ISSUES, COMPONENTS = {"type": {"eq": "Issue"}}, {"type": {"eq": "component"}}


@pytest.fixture(scope="module")
async def shop(services):
    """Red owns pay, and through it cards. Blue owns vault, which is in pay too. Red no longer owns attic."""
    async with Api.open(services, Scope(f"test-{uuid.uuid4().hex[:12]}")) as api:
        ada = {"id": "ada", "displayName": "Ada"}
        crash = {"tier": 1, "tags": ["ui", "a]b"], "spec": {"zone": "eu"}}
        issue, change = {"type": "issue", "occurredAt": iso(2024, 3, 31)}, {"type": "commit", "source": "git"}
        *_, fix, tidy = await api.documents(
            page("Crash", **issue, state="open", labels=["bug", "ui"], author=ada, metadata=crash),
            page("leak", **issue, state="closed", labels=["bug"], author=ada, metadata={"spec": {"tier": 1}}),
            page("Old", type="issue", occurredAt=iso(1969, 12, 31), state="open", metadata={"tier": "1"}),
            page("Undated", type="issue"),
            page("Fix", "Rounding of amounts.", **change, occurredAt=iso(2024, 4)),
            page("Tidy", "Rounding of corners.", **change, occurredAt=iso(2023)),
        )
        pay, cards, vault, attic = await api.entities("component", "pay", "cards", "vault", "attic")
        red, blue = await api.entities("team", "red", "blue")
        await api.relate(
            link(pay, "OWNED_BY", red),
            link(vault, "OWNED_BY", blue),
            link(attic, "OWNED_BY", red, since=iso(2020), until=iso(2021)),
            link(cards, "PART_OF", pay),
            link(vault, "PART_OF", pay),
            link(cards, "DEPENDS_ON", vault),
            link(fix, "TOUCHES_COMPONENT", cards),
            link(tidy, "TOUCHES_COMPONENT", vault),
        )
        yield SimpleNamespace(api=api, red=red, blue=blue, pay=pay, vault=vault)


async def names(shop, where, order=None):
    found = await shop.api.one(LIST, w=where, o=order)
    return [one["name"] for one in found["nodes"]]


async def counts(shop, by, where):
    found = await shop.api.one(COUNTS, by=by, w=where)
    return [(one["owner"]["name"] if one["owner"] else one["key"], one["count"]) for one in found["nodes"]]


async def test_where_tests_values_and_joins_them(shop):
    assert await names(shop, {"state": {"eq": "open"}, "label": {"in": ["bug", "x"]}}) == ["Crash"]
    assert await names(shop, {**ISSUES, "NOT": {"state": {"eq": "open"}}}) == ["leak", "Undated"]
    either = [{"source": {"eq": "git"}, "name": {"startsWith": "ti"}}, {"author": {"contains": "DA"}}]
    assert await names(shop, {"OR": either}) == ["Tidy", "Crash", "leak"]
    assert await names(shop, {"occurredAt": {"gt": iso(2023), "lte": iso(2024, 3, 31)}}) == ["Crash", "leak"]
    assert await names(shop, {"id": {"in": [shop.red, shop.pay, shop.red, "x"]}}) == ["pay", "red"]
    assert await names(shop, {"type": {"in": []}}) == []


async def test_metadata_is_found_at_its_own_path_and_type(shop):
    async def having(path, value):
        return await names(shop, {"metadata": {"path": path, "eq": value}})

    assert await having("tier", 1) == ["Crash"]
    assert await having("tier", "1") == ["Old"]
    assert await having("tier", None) == ["Crash", "Old"]
    assert await having(["spec", "tier"], 1.0) == ["leak"]
    assert await having("tags", "a]b") == ["Crash"]
    assert await having("zone", "eu") == await having("tags", ".*") == []


async def test_relationships_and_inherited_owners(shop):
    assert await names(shop, {**COMPONENTS, "hasOwner": False}) == ["attic"]
    assert await names(shop, {"owner": shop.red}) == ["cards", "pay"]
    assert await names(shop, {**COMPONENTS, "relationships": {"none": {"types": "owned-by"}}}) == ["attic", "cards"]
    around = {"entity": shop.vault, "direction": "OUT", "types": ["DEPENDS_ON", "PART_OF"]}
    assert await names(shop, {"relationships": {"some": around}}) == ["cards"]
    touched = {"direction": "IN", "entityTypes": "commit"}
    assert await names(shop, {**COMPONENTS, "relationships": {"some": touched}}) == ["cards", "vault"]


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        (None, "Fix Tidy Crash leak Old Undated"),
        ({"occurredAt": "DESC"}, "Fix leak Crash Tidy Old Undated"),
        ({"occurredAt": "ASC"}, "Old Tidy Crash leak Fix Undated"),
        ([{"type": "DESC"}, {"name": "ASC"}], "Crash leak Old Undated Fix Tidy"),
    ],
)
async def test_pages_cover_each_entity_once_in_order(shop, order, expected):
    seen, after = [], None
    for left in reversed(range(6)):
        found = await shop.api.one(LIST, w={"type": {"in": ["issue", "commit"]}}, o=order, first=1, after=after)
        assert (found["totalCount"], found["pageInfo"]["hasNextPage"]) == (6, left > 0)
        seen, after = [*seen, found["nodes"][0]["name"]], found["pageInfo"]["endCursor"]
    assert seen == expected.split()


async def test_counts_in_groups(shop):
    assert await counts(shop, "TYPE", {"occurredAt": {"gte": iso(2023)}}) == [("commit", 2), ("issue", 2)]
    assert await counts(shop, "STATE", ISSUES) == [("open", 2), ("closed", 1), (None, 1)]
    assert await counts(shop, "LABEL", ISSUES) == [("bug", 2), (None, 2), ("ui", 1)]
    assert await counts(shop, "AUTHOR", ISSUES) == [("Ada", 2), (None, 2)]
    assert await counts(shop, "MONTH", ISSUES) == [("2024-03", 2), ("1969-12", 1), (None, 1)]
    assert await counts(shop, "OWNER", COMPONENTS) == [("red", 2), ("blue", 1), (None, 1)]
    first = await shop.api.one(COUNTS, by="STATE", w=ISSUES, first=2)
    rest = await shop.api.one(COUNTS, by="STATE", w=ISSUES, after=first["pageInfo"]["endCursor"])
    assert (first["totalCount"], rest["totalCount"], [one["key"] for one in rest["nodes"]]) == (3, 3, [None])


async def test_the_reader_takes_the_short_form_of_a_filter(shop):
    catalog = shop.api.services.graph.catalog(shop.api.scope)
    where = EntityFilter(types=("issue",), states=("Open",), since=year(2024), until=year(2025), has_owner=False)
    assert [one.name for one in (await catalog.page(where, 5)).items] == ["Crash"]
    assert (await catalog.count(where)).value == 1


async def test_component_and_owner_filter_a_search(shop):
    async def hits(query, **wanted):
        found = await shop.api.one(SEARCH, q=query, f=wanted)
        assert not {"filter", "meilisearch", "qdrant_sparse"} & set(found["degraded"])
        return sorted(hit["entity"]["name"] for hit in found["hits"])

    await shop.api.indexed()
    assert await hits("component:PAY") == ["Fix", "Tidy", "cards", "pay", "vault"]
    assert await hits("owner:@red") == ["Fix", "cards", "pay"]
    assert await hits("rounding type:commit owner:blue") == ["Tidy"]
    assert await hits("rounding type:commit -owner:blue") == await hits("type:commit -owner:blue") == ["Fix"]
    assert await hits("rounding type:commit", component=["cards"], owner=[shop.red]) == ["Fix"]
    assert await hits("rounding component:pay/nothing") == []


async def test_a_bad_or_oversized_filter_is_refused_before_any_statement(shop, statements):
    def nested(depth):
        return reduce(lambda inner, _: {"NOT": inner}, range(depth), {})

    for code, hint, variables in [
        ("LIMIT_EXCEEDED", "40 conditions", {"w": nested(50)}),
        ("LIMIT_EXCEEDED", "64 deep", {"w": nested(500)}),
        ("LIMIT_EXCEEDED", "relationships and owners", {"w": {"OR": [{"hasOwner": True}] * 7}}),
        ("LIMIT_EXCEEDED", "up to 100", {"w": {"label": {"in": ["x"] * 101}}}),
        ("LIMIT_EXCEEDED", "1,000 characters", {"w": {"name": {"contains": "x" * 1001}}}),
        ("INVALID_INPUT", "a string, a number", {"w": {"metadata": {"path": "a", "eq": {"b": 1}}}}),
        ("INVALID_INPUT", "not a type's name", {"w": {"relationships": {"some": {"types": "A`]-()"}}}}),
        ("INVALID_INPUT", "one field", {"o": {"name": "ASC", "type": "ASC"}}),
        ("INVALID_INPUT", "not a cursor", {"o": {"updatedAt": "ASC"}, "after": "WyJhIl0="}),
    ]:
        found = await shop.api.error(LIST, **variables)
        assert found[0] == code and hint in found[1], found
    assert not [name for name in statements if name.startswith("catalog/")]


async def test_the_benchmark_s_rows_are_entities_that_its_queries_count(api, database, monkeypatch):
    monkeypatch.setattr(benchmark, "WORKSPACE", api.scope.workspace)
    for size in ("PEOPLE", "COMPONENTS", "TEAMS"):
        monkeypatch.setattr(benchmark, size, 2)
    for name, rows in benchmark.batches(5):
        await database.write(name, rows=rows)
    groups, _ = await dict(benchmark.cases())["Count: everything by type"](api.services.graph.catalog(api.scope))
    assert sum(group.count for group in groups.items) == 11
