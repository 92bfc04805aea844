import pytest

from ingest.sources.code.codeowners import CodeOwners, is_for_gitlab


@pytest.mark.parametrize(
    ("pattern", "matched", "missed"),
    [
        ("*", ["a", "a/b/.c"], []),
        ("*.js", ["a.js", "x/y/a.js"], ["a.jsx", "a.JS"]),
        ("/build/logs/", ["build/logs/a", "build/logs/x/a"], ["build/logs", "x/build/logs/a"]),
        ("docs/*", ["docs/a.md"], ["docs/x/a.md", "x/docs/a.md"]),
        ("docs/**", ["docs/a.md", "docs/x/a.md"], ["docs", "x/docs/a.md"]),
        ("apps/", ["apps/a", "x/apps/y/a"], ["apps", "myapps/a"]),
        ("**/logs", ["logs/a", "x/y/logs/z/a", "x/logs"], ["x/logs2/a"]),
        ("/a/**/b", ["a/b/c", "a/x/y/b"], ["a/xb"]),
        ("/plugins/adr-*", ["plugins/adr-x/src/a"], ["plugins/adr/a"]),
        ("*/yarn.lock", ["x/yarn.lock"], ["yarn.lock", "x/y/yarn.lock"]),
        ("a?c", ["abc"], ["a/c", "ac"]),
        (r"/My\ Docs/\[id\]/a\*", ["My Docs/[id]/a*"], ["My Docs/[id]/ab"]),
        ("/c#/", ["c#/a"], ["c/a"]),
        ("*a" * 30 + "b", ["a" * 40 + "b"], ["a" * 200]),
    ],
)
def test_patterns_match_as_on_github(pattern, matched, missed):
    owners = CodeOwners(f"{pattern} @ada")
    assert [path for path in matched + missed if owners.of_file(path)] == matched


def test_the_last_match_wins_even_if_it_is_broader_or_names_nobody():
    owners = CodeOwners("/apps/web/ @web\n/apps/ @ada a@acme.test @Ada # not @bob\n/apps/free\n*.css @style")
    assert owners.of_folder("apps/web").owners == ("@Ada", "a@acme.test")
    assert owners.of_file("apps/free/a.js").owners == ()
    assert owners.of_file("apps/free/a.css").owners == ("@style",)
    assert owners.of_folder("") is None


@pytest.mark.parametrize("line", ["!a @b", "[ab] @b", r"\#a @b", "a bob", "a @b,@c", "/ @b", "./a @b"])
def test_an_invalid_line_is_skipped_and_reported(line):
    owners = CodeOwners(f"* @ada\n{line}\n")
    assert owners.of_file("a").owners == ("@ada",)
    assert [error[:18] for error in owners.errors] == ["line 2 was skipped"]


SECTIONS = """* @acme/platform
[Freight][2] @acme/freight/north
/shipping/
/shipping/rates.py @noor.haddad not-an-owner
!/shipping/generated/
^[Docs] @acme/writers
guide/*.md
[freight]
/shipping/generated/ @late
"""


@pytest.mark.parametrize(
    ("path", "owners"),
    [
        ("a.py", set()),
        ("shipping/a.py", {"@acme/freight/north"}),
        ("shipping/rates.py", {"@noor.haddad"}),
        ("shipping/generated/a.py", set()),
        ("shipping/guide/a.md", {"@acme/freight/north", "@acme/writers"}),
    ],
)
def test_on_gitlab_each_section_adds_its_last_match(path, owners):
    rules = CodeOwners(SECTIONS, gitlab=True)
    assert (set(rules.of_file(path).owners), rules.errors) == ({"@acme/platform", *owners}, [])


@pytest.mark.parametrize(
    ("remote", "path", "text", "is_gitlab"),
    [
        ("gitlab.acme.test/a/b", "CODEOWNERS", "* @ada", True),
        ("github.com/a/b", ".gitlab/CODEOWNERS", "* @ada", True),
        ("github.com/a/b", "CODEOWNERS", "[ab] @ada", False),
        ("code.acme.test/a/b", "CODEOWNERS", "[Docs]\n*.md @ada", True),
        (None, "CODEOWNERS", "* @noor.haddad", True),
        (None, "CODEOWNERS", "* @ada ada@acme.test @acme/web.team", False),
    ],
)
def test_the_dialect_follows_the_folder_the_host_or_the_syntax(remote, path, text, is_gitlab):
    assert is_for_gitlab(remote, path, text) == is_gitlab
