"""A workspace with a public part and a part for the board, and a second workspace.

All the board's text holds MARK, which no probe sends. It also holds WORD, by which probes look for it.
"""

import json
from dataclasses import replace
from functools import partial

from graph.model import times
from graph.model.drafts import EVERYONE, Alias, Batch, Claim, Existing
from graph.model.ids import entity_id
from graph.model.records import Scope
from graph.state.deliveries import Delivery
from graph.write.repo_files import FileChange, RepoFile, save_files
from graph.write.sql_rows import KeptRow, keep_rows
from tests.gateway.access.probes import Target
from tests.gateway.graphql.schema.client import iso, link, page
from tests.graph.drafting import doc, owned_by, person, thing, year

MARK, WORD, BOARD = "zebrafish", "falcon", ["board"]
ADA = {"id": "ada", "displayName": "Ada Byron", "email": "ada@example.org"}
GRACE = {"id": "grace", "displayName": "Grace Hopper", "email": "grace@example.org"}
MOLE = {"id": MARK, "displayName": f"Falcon {MARK}", "email": "mole@example.org"}


async def _id(api, name):
    return (await api.one("query($n: String!) { resolve(name: $n) { id } }", n=name))[0]["id"]


async def _version(api, id_):
    return (await api.entity(id_, "document { versions { id } }"))["document"]["versions"][0]["id"]


async def _open_items(api):
    return [one["id"] for one in (await api.one("{ reviewQueue { nodes { id } } }"))["nodes"]]


async def _search_and_judge(api, query, entity):
    search = (await api.one("query($q: String!) { search(query: $q) { id } }", q=query))["id"]
    verdict = {"entityId": entity, "useful": True, "searchId": search}
    return search, (await api.mutate("giveFeedback", verdict, "feedback { id }"))["feedback"]["id"]


async def propose(api, start, end, document):
    cited = [{"documentId": document, "offsetStart": 0, "offsetEnd": 20}]
    await api.relate(link(start, "DEPENDS_ON", end, detectedBy="LLM", confidence=0.7, evidence=cited))


async def record_import(graph, workspace, id_, error=None):
    fields = {"source": id_, "kind": "folder", "status": "failed", "stage": "writing", "started_at": times.now()}
    await graph.imports.save(workspace, f"{workspace}-{id_}", fields | {"error": error}, new=True)


async def _hidden_past(graph, workspace):
    """The handbook began as a paper for the board, and was then opened."""
    claims = owned_by(f"{MARK} desk"), Claim("AUTHORED_BY", person(f"Early {MARK}"))
    own = {"title": f"Billing {MARK}", "url": f"https://wiki.test/{MARK}", "labels": (MARK,), "state": MARK}
    text = f"The billing {WORD} of the {MARK}.\n\n# Vision\n\nOur vision is a {MARK} in every ledger.\n"
    first = doc(
        "Handbook", text, *claims, aliases=(Alias("short", MARK),), audience=tuple(BOARD), updated_at=year(2020), **own
    )
    for state in (first, doc("Handbook", "To be written.", audience=EVERYONE, updated_at=year(2022))):
        await graph.write(Scope(workspace), Batch([state]))


async def public_part(api):
    """Also an import and a dead letter, which an admin may know of, but which quote the board's text."""
    graph, workspace = api.services.graph, api.scope.workspace
    await _hidden_past(graph, workspace)
    handbook, _ = await api.documents(
        page("Handbook", "The billing service takes payments and writes to the ledger.", author=ADA, labels="billing"),
        page("Runbook", "Restart the cache when billing is slow.", author=GRACE),
    )
    billing, ledger, cache = await api.entities("service", "billing", "ledger", "cache")
    red, _ = await api.entities("team", "red", "blue")
    ada = await _id(api, ADA["email"])
    owned, ended, _ = await api.relate(
        link(billing, "OWNED_BY", red),
        link(billing, "DEPENDS_ON", ledger, since=iso(2020)),
        link(ada, "MEMBER_OF", red),
    )
    await propose(api, cache, ledger, handbook)
    stated = {"type": "MISSION", "text": "Bill everyone fairly.", "confirmed": True}
    (belief,) = (await api.mutate("upsertBeliefs", [stated], "beliefs { id }"))["beliefs"]
    said = {"content": "Billing is slow.", "stance": "OPINION"}
    (statement,) = (await api.mutate("upsertStatements", [said], "statements { id }"))["statements"]
    letter = Delivery(f"{workspace}-letter", "tracker", "linear", "e1", "Issue", times.now())
    await graph.deliveries.add(workspace, letter, json.dumps({"title": MARK}), None)
    await graph.deliveries.fail(letter.id, f"cannot read {MARK}", None)
    await record_import(graph, workspace, "first", f"cannot read {MARK}")
    await api.indexed()
    search, feedback = await _search_and_judge(api, "billing", handbook)
    return Target(
        *(ledger, handbook, billing, ada, owned["id"], ended["id"], belief["id"], statement["id"]),
        *((await _open_items(api))[0], search, feedback, letter.id),
        *("billing", ADA["email"], "manual", api.scope.actor, workspace, await _version(api, handbook)),
    )


async def hidden_part(api, public):
    """Documents for the board, and all that can rest on them, much of it between public things."""
    secret = {"audience": BOARD, "source": "minutes", "labels": [WORD, MARK], "state": MARK, "metadata": {MARK: 1}}
    text = f"The {MARK} plan, called {WORD}: sell billing and the ledger, says Ada Byron.\n\n"
    text += f"# Mission\n\nOur mission is to feed every {MARK} in the sea.\n"
    plan = page(f"Falcon {MARK}", text, author=MOLE, aliases=[{"type": "name", "value": f"{WORD} plan"}], **secret)
    await api.documents(plan | {"text": f"An early {MARK} draft.", "updatedAt": iso(2020)})
    document, _, gone = await api.documents(
        plan | {"updatedAt": iso(2022)},
        page(f"Pay {MARK}", text, author=ADA | {"displayName": GRACE["displayName"], "handle": MARK}, **secret),
        page(f"Gone {MARK}", text, author=GRACE | {"displayName": f"Grace {MARK}", "email": ADA["email"]}, **secret),
    )
    service = thing("service", WORD, ("name", f"{WORD} {MARK}"), metadata={"buyer": MARK})
    renamed = thing("service", "billing", ("name", f"{WORD} {MARK} billing"), metadata={"price": MARK})
    claims = [Claim("DEPENDS_ON", renamed, service), Claim("OWNED_BY", thing("team", f"{MARK} team"), service)]
    batch = Batch([doc(f"Map {MARK}", f"A {MARK} map.", *claims, audience=tuple(BOARD))], origin=MARK)
    await api.services.graph.write(Scope(api.scope.workspace), batch)
    repository = replace(thing("repo", f"{MARK} code"), audience=tuple(BOARD))
    await api.services.graph.write(Scope(api.scope.workspace), Batch(entities=[repository], origin=MARK))
    change = FileChange(batch.documents[0].key, 1, 1.0)
    files = [RepoFile(f"{WORD}/a.py", 1, None, [], [change], change.commit, None)]
    save = partial(save_files, repository=repository.key, files=files, whole=True)
    await api.services.graph.transact(Scope(api.scope.workspace), save)
    row = KeptRow("knowledge_documents", WORD, {"content_hash": MARK}, Existing(document))
    await api.services.graph.transact(Scope(api.scope.workspace), partial(keep_rows, origin=MARK, rows=[row]))

    red, blue, cache = [await _id(api, name) for name in ("red", "blue", "cache")]
    cited = {"evidence": [{"documentId": document, "offsetStart": 0, "offsetEnd": 20}], "metadata": {"why": MARK}}
    owned, ended, *_ = await api.relate(
        link(public.service, "OWNED_BY", blue, **cited),
        link(public.service, "DEPENDS_ON", cache, since=iso(2020), **cited),
        link(public.service, "OWNED_BY", red, weight=0.5, **cited),
        link(public.service, "DEPENDS_ON", public.anchor, since=iso(2019), **cited),
        link(public.person, "MEMBER_OF", blue, **cited),
        link(public.belief, "CONSTRAINS", public.service, **cited),
        link(document, "SUPERSEDES", public.statement),
        link(document, "CONTRADICTS", public.document),
    )
    await api.mutate("endRelationships", {"ids": [ended["id"]], "at": iso(2023), "reason": MARK}, "__typename")
    known = await _open_items(api)
    await propose(api, public.anchor, cache, document)
    accepted = [id_ for id_ in await _open_items(api) if id_ not in known]
    await api.mutate("acceptReviewItems", {"ids": accepted, "reason": MARK}, "__typename")
    await propose(api, cache, public.service, document)
    (review,) = [id_ for id_ in await _open_items(api) if id_ not in known]
    (belief,) = [one for one in (await api.one("{ beliefs { nodes { id text } } }"))["nodes"] if MARK in one["text"]]
    await api.mutate("confirmBeliefs", {"ids": [belief["id"]], "reason": MARK}, "__typename")
    await api.one("mutation($id: ID!) { deleteDocument(id: $id) { deleted } }", id=gone)
    await api.indexed()
    search, feedback = await _search_and_judge(api, f"{MARK} billing", public.document)
    return Target(
        *(public.anchor, document, entity_id(api.scope.workspace, service.key), await _id(api, MOLE["email"])),
        *(owned["id"], ended["id"], belief["id"], belief["id"], review, search, feedback, public.letter),
        *(WORD, MOLE["email"], "minutes", api.scope.actor, api.scope.workspace, await _version(api, document)),
    )
