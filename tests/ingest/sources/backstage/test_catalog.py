import pytest

from graph.model.drafts import EntityDraft, Key
from ingest.enrich.people import github_account
from ingest.sources.formats import format_of
from tests.graph.drafting import person
from tests.ingest.samples import write


def entity(kind, name, spec="", metadata=""):
    return f"---\napiVersion: backstage.io/v1alpha1\nkind: {kind}\nmetadata:\n  name: {name}\n{metadata}spec:\n{spec}"


def stored(type_, reference):
    return EntityDraft(Key(type_, "backstage", reference), "")


CART = entity(
    "Component",
    "cart",
    "  type: service\n  owner: Payments # since May\n  system: shop\n  dependsOn:\n    - resource:data/orders\n"
    "  providesApis: [cart]\n",
    "  description: Holds 🛒 items, café\n",
)
REST = (
    entity("API", "cart", "  owner: user:ada\n")
    + entity("Resource", "orders", "  owner: dba\n", "  namespace: data\n")
    + entity("System", "shop", "  owner: payments\n  domain: retail\n")
    + entity("Domain", "retail", "  owner: payments\n")
)
PEOPLE = entity(
    "Group",
    "payments",
    "  parent: product\n",
    "  title: Payments\n  annotations:\n    github.com/team-slug: acme/pay\n",
) + entity("User", "ada", "  profile: {displayName: Ada L, email: ada@acme.test}\n  memberOf: [payments]\n")
THE_CART = stored("service", "component:default/cart")


@pytest.mark.parametrize("encode", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-16")])
def test_relations_quote_their_lines(read, tmp_path, encode):
    found = read(write(tmp_path, {"catalog": encode(CART + REST + PEOPLE)}) / "catalog")
    assert (found.kind, len(found.documents), found.problems) == ("Backstage catalog", 7, [])
    assert found.facts("OWNED_BY")["component:default/cart", "Payments"] == "owner: Payments # since May"
    assert found.facts("DEPENDS_ON") == {
        ("component:default/cart", "resource:data/orders"): "- resource:data/orders",
        ("api:default/cart", "component:default/cart"): "providesApis: [cart]",
    }
    assert found.facts("MEMBER_OF") == {("user:default/ada", "payments"): "memberOf: [payments]"}
    owner = found.documents["resource:data/orders"].claims[0].end
    assert owner.key == Key("team", "backstage", "group:data/dba")


def test_templates_and_other_yaml_are_not_entities(read, tmp_path):
    files = {
        "template.yaml": entity("Template", "new-service", "  owner: x\n"),
        "skeleton/catalog-info.yaml": entity("Component", "${{ values.name | dump }}"),
        "pod.yaml": "apiVersion: v1\nkind: Pod\nmetadata:\n  labels:\n    backstage.io/kubernetes-id: cart\n",
        "make.py": f'TEXT = """\n{CART}"""',
    }
    found = read(write(tmp_path / "in", files))
    assert (found.documents, found.skipped) == ({}, 4)
    assert format_of(tmp_path / "in/pod.yaml") is None


def test_a_broken_entity_spoils_no_other_and_prunes_nothing(read, tmp_path):
    text = entity("Group", "a", "  members: [x\n") + entity("Group", "") + CART + CART.replace("May", "June")
    found = read(write(tmp_path, {"c.yaml": text}) / "c.yaml")
    assert set(found.documents) == {"component:default/cart"}
    assert "not valid YAML" in found.problems[0] and "line 9: the Group has no metadata.name" in found.problems[1]
    assert "already described" in found.problems[2] and "removes none" in found.problems[3]


def test_aliases_are_followed_and_never_expanded(read, tmp_path):
    bomb = "  l0: &l0 {owner: payments}\n" + "".join(
        f"  l{n}: &l{n} {{<<: [{', '.join([f'*l{n - 1}'] * 9)}]}}\n" for n in range(1, 40)
    )
    deep = entity("Group", "deep", "  x: " + "[" * 70 + "]" * 70 + "\n")
    found = read(write(tmp_path, {"c.yaml": entity("System", "s", "  <<: *l39\n", bomb) + deep}) / "c.yaml")
    assert found.ends("system:default/s", "OWNED_BY") == {"payments"}
    assert "nested more than 64" in found.problems[0]


def test_a_file_given_alone_follows_its_locations(read, tmp_path):
    targets = "  targets: [./parts/*.yaml, ./all.yaml, ../people.yaml, ./gone.yaml, 'https://git.test/a/b/c.yaml']\n"
    write(tmp_path, {"in/all.yaml": entity("Location", "all", targets), "in/parts/c.yaml": CART, "people.yaml": PEOPLE})
    found = read(tmp_path / "in/all.yaml")
    assert set(found.documents) == {"component:default/cart"}
    assert [word in one for word, one in zip(("outside", "not exist", "URL"), found.problems, strict=True)] == [
        True
    ] * 3


async def test_a_catalog_joins_across_files_and_sources(take, ws, tmp_path):
    await ws.write(github_account("@acme/pay"), person("Ada", ("email", "ada@acme.test")))
    folder = write(tmp_path / "in", {"a.yaml": CART, "b.yaml": REST, "c.yml": PEOPLE, "d.yaml": CART + "  x: 1\n"})
    assert (await take(folder)).added == 7
    assert await ws.neighbours(THE_CART) == ["Payments", "cart", "orders", "shop"]
    assert await ws.neighbours(github_account("@acme/pay"), "MEMBER_OF") == ["Ada L"]
    assert await ws.neighbours(person("Ada"), "OWNED_BY") == ["cart"]
    seq, again = await ws.reader.seq(), await take(folder)
    assert (again.unchanged, await ws.reader.seq()) == (7, seq)

    write(folder, {"a.yaml": None, "d.yaml": CART.replace("Payments", "growth"), "b.yaml": None})
    moved = await take(folder, confirm_removals=True)
    assert (moved.changed, moved.removed) == (1, 4)
    assert await ws.neighbours(THE_CART, "OWNED_BY") == ["growth"]
    assert (await take(folder)).unchanged == 3


async def test_a_repositorys_catalog_owns_its_code(take, ws, repository):
    repository.git("remote", "add", "origin", "https://github.com/acme/shop.git")
    targets = "  targets: [./org/**/*.yaml, 'https://github.com/acme/shop/blob/main/more.yaml']\n"
    files = {"catalog-info.yaml": entity("Location", "all", targets), "org/people.yaml": PEOPLE, "more.yaml": REST}
    repository.commit(files | {"cart/catalog-info.yaml": CART, "cart/package.json": '{"name": "cart-js"}'})
    assert (await take(repository.path)).problems == []
    assert await ws.neighbours(THE_CART, "PART_OF") == ["acme/shop", "cart", "shop"]
    code = ws.id(EntityDraft(Key("component", "git", "github.com/acme/shop:cart"), ""))
    owners = (await ws.graph.walker(ws.scope).owners([code], 10))[code]
    assert [one.end_id for one in owners] == [ws.id(stored("team", "group:default/payments"))]
    again = await take(repository.path)
    assert (again.added, again.changed, again.removed) == (0, 0, 0)
    repository.commit({"catalog-info.yaml": None})
    assert (await take(repository.path)).removed == 6


def test_a_definition_is_read_from_the_file_that_it_names(repository, read):
    def api(name, target):
        return entity("API", name, f"  owner: maps\n  definition:\n    $text: {target}\n")

    catalog = api("tiles", "../specs/tiles.yml") + api("far", "../../secret.yml") + api("gone", "./gone.yml")
    repository.commit({"maps/catalog-info.yaml": catalog, "specs/tiles.yml": "paths:\n  /hillshade: {}\n"})
    write(repository.path.parent, {"secret.yml": "hunter2"})
    for source in (
        repository.path,
        write(
            repository.path.parent / "copy", {"maps/catalog-info.yaml": catalog, "specs/tiles.yml": "/hillshade: {}"}
        ),
    ):
        found = read(source)
        assert "/hillshade" in found.documents["api:default/tiles"].text
        assert "hunter2" not in repr(found.items)
        assert sum("was not read" in one for one in found.problems) == 2
