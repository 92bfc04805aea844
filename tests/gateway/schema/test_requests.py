import pytest
from graphql import get_introspection_query

from tests.gateway.schema.client import Api

JSON = {"Content-Type": "application/json"}


@pytest.mark.parametrize(
    "body",
    [b"null", b'"x"', b"[]", b"{", b"", b'{"query": 1}', b'{"query": "\xff"}', b'{"query": "\\ud800"}', b"[" * 10**5],
)
async def test_a_body_that_is_no_request_gets_a_400_that_says_why(api, body):
    response = await api.http.post("/graphql", content=body, headers=JSON)
    assert (response.status_code, response.json()["errors"][0]["extensions"]["code"]) == (400, "BAD_REQUEST")


async def test_a_body_past_the_limit_is_refused_with_or_without_a_length(services, scope):
    async def streamed():
        yield b" " * 2000

    async with Api.open(services, scope, max_body_bytes=1024) as api:
        for content in (b" " * 2000, streamed()):
            assert (await api.http.post("/graphql", content=content, headers=JSON)).status_code == 413


@pytest.mark.parametrize(
    "query",
    [
        "{ entities { nodes { " + "document { entity { " * 10 + "id" + " } }" * 10 + " } } }",
        "{ a" * 50_000 + "}" * 50_000,
        "{ ...f0 }"
        + "".join(f"fragment f{n} on Query {{ ...f{n + 1} ...f{n + 1} }}" for n in range(40))
        + "fragment f40 on Query { __typename }",
        "{ entities(first: 501) { totalCount } }",
        '{ search(query: "a", first: 501) { degraded } }',
    ],
    ids=["deep", "deeper than the stack", "fragments that double", "page", "search page"],
)
async def test_an_operation_past_a_limit_is_refused(api, query):
    assert (await api.error(query))[0] == "LIMIT_EXCEEDED"


async def test_introspection_is_within_the_limits(api):
    assert (await api.one(get_introspection_query()))["queryType"]["name"] == "Query"


async def test_a_mutation_cannot_be_sent_by_get_or_by_a_form(api):
    mutation = 'mutation { deleteDocument(id: "x") { deleted } }'
    assert (await api.http.get("/graphql", params={"query": mutation})).status_code == 405
    assert (await api.http.post("/graphql", data={"query": mutation})).status_code == 415
    assert (await api.http.get("/graphql", params={"query": "{ __typename }"})).json()["data"] == {
        "__typename": "Query"
    }


async def test_an_unexpected_error_is_masked_and_logged(api, monkeypatch, caplog):
    async def broken(*arguments, **parameters):
        raise RuntimeError("a secret")

    monkeypatch.setattr("graph.reader.Reader.totals", broken)
    code, message = await api.error("{ status { documents } }")
    assert (code, "secret" in message, "a secret" in caplog.text) == ("INTERNAL", False, True)
