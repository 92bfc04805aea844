import json

from ingest.sources.code.components import path_aliases


def package(name, **fields):
    return json.dumps({"name": name, **fields}, indent=2)


def test_a_codeowners_path_is_a_component_with_its_owners_and_line_even_without_files(repository, read):
    line = "exporter/debug/      @acme/Approvers @ada ops@acme.test"
    repository.commit({".github/CODEOWNERS": f"# 😀\r\n* @acme/all\r\n{line}\r\n", "CODEOWNERS": "* @ignored"})
    found = read(repository.path)
    assert found.facts("OWNED_BY") == {
        ("repo", "@acme/all"): "* @acme/all",
        **{("exporter/debug", owner): line for owner in ("@acme/Approvers", "@ada", "ops@acme.test")},
    }
    assert set(found.entities["exporter/debug"].aliases) == {
        ("path", "exporter/debug"),
        ("short", "debug"),
        ("ref", f"component:{found.origin}:exporter/debug"),
    }
    ends = {claim.end for claim in found.documents[".github/CODEOWNERS"].claims if claim.type == "OWNED_BY"}
    assert {(end.key, end.aliases) for end in ends} >= {
        (("team", "github", "acme/approvers"), (("github", "acme/Approvers"),)),
        (("person", "github", "ada"), (("github", "ada"),)),
    }


def test_wildcards_and_file_patterns_own_what_they_match(repository, read):
    rules = "* @all\n/plugins/adr-* @adr\n/Makefile @make\n*.sql @dba\n/docs/* @writers\n/docs/legal.md @law\nx y\n"
    paths = ["plugins/adr-ui/a.ts", "plugins/other/a.ts", "Makefile", "db/a.sql", "docs/a.md", "docs/legal.md"]
    repository.commit({"CODEOWNERS": rules, **dict.fromkeys([*paths, "docs/deep/b.md"], "Text")})
    found = read(repository.path)
    assert set(found.facts("OWNED_BY")) == {
        ("repo", "@all"),
        ("plugins/adr-ui", "@adr"),
        ("Makefile", "@make"),
        ("db/a.sql", "@dba"),
        ("docs", "@writers"),
        ("docs/deep", "@all"),
        ("docs/legal.md", "@law"),
    }
    assert (found.entities["Makefile"].key.type, found.ends("docs/a.md", "PART_OF")) == ("file", {"docs"})
    assert found.problems == ["CODEOWNERS: line 7 was skipped: y is not @user, @org/team or an email address"]


def test_an_ownerless_path_has_nothing_to_inherit_along(repository, read):
    rules = "/apps/ @ada\n/apps/free\n/apps/open.md\n"
    repository.commit({"CODEOWNERS": rules, "apps/free/a.md": "A", "apps/open.md": "B"})
    found = read(repository.path)
    assert set(found.facts("RELATES_TO")) == {("apps/free", "apps"), ("apps/open.md", "apps")}
    assert found.ends("apps/free", "PART_OF") == found.ends("apps/free", "OWNED_BY") == set()
    assert found.ends("apps/free/a.md", "PART_OF") == {"apps/free"}


def test_go_modules_depend_on_their_direct_requirements(repository, read):
    api = (
        "module acme.test/api\n\nrequire (\n\tacme.test/db v1.0.0\n\tacme.test/log v1.0.0 // indirect\n"
        "\tother.test/x v1.0.0\n)\nrequire acme.test v0.1.0\nrequire old.test/y v1.0.0\n"
        "replace (\n\told.test/y => ../fork\n\tacme.test/log => ../log\n)\n"
    )
    files = {f"{name}/go.mod": f"module acme.test/{name}\n" for name in ("db", "log", "fork", "db/testdata")}
    repository.commit({**files, "go.mod": "module acme.test\n", "api/go.mod": api})
    found = read(repository.path)
    assert found.facts("DEPENDS_ON") == {
        ("api", "db"): "acme.test/db v1.0.0",
        ("api", "other.test/x"): "other.test/x v1.0.0",
        ("api", "."): "require acme.test v0.1.0",
        ("api", "fork"): "require old.test/y v1.0.0",
    }
    assert (found.entities["."].name, found.ends(".", "PART_OF")) == ("acme.test", {"repo"})
    assert ("canonical_name", "acme.test/db") in found.entities["db"].aliases
    assert "db/testdata" not in found.entities


def test_npm_packages_depend_by_name_path_or_alias(repository, read):
    wanted = {"@acme/a": "workspace:*", "bee": "file:../b", "sea": "npm:@acme/c@^1", "react": "18"}
    files = {f"web/{name}/package.json": package(f"@acme/{name}") for name in "abcd"}
    app = package("app", scripts={"@acme/a": "x"}, dependencies=wanted, devDependencies={"@acme/d": "1"})
    repository.commit({**files, "web/app/package.json": app, "package.json": '{"workspaces": ["web/*"]}'})
    found = read(repository.path)
    assert found.facts("DEPENDS_ON") == {
        ("web/app", "web/a"): '"@acme/a": "workspace:*",',
        ("web/app", "web/b"): '"bee": "file:../b",',
        ("web/app", "web/c"): '"sea": "npm:@acme/c@^1",',
        ("web/app", "react"): '"react": "18"',
        ("web/app", "web/d"): '"@acme/d": "1"',
    }
    assert "." not in found.entities


def test_python_projects_depend_by_normalised_name_or_path(repository, read):
    app = (
        '[project]\nname = "app"\ndependencies = [\n  # "Acme_A[x]>=1",\n  "Acme_A[x]>=1",\n  "httpx",\n]\n'
        '[project.optional-dependencies]\nall = ["app[x]", "acme.b"]\n'
        '[tool.poetry.group.dev.dependencies]\nsea = { path = "../c" }\n'
    )
    files = {f"{name}/pyproject.toml": f'[project]\nname = "acme-{name}"\n' for name in "abc"}
    repository.commit({**files, "app/pyproject.toml": app, "pyproject.toml": "[tool.ruff]\n"})
    assert read(repository.path).facts("DEPENDS_ON") == {
        ("app", "a"): '"Acme_A[x]>=1",',
        ("app", "httpx"): '"httpx",',
        ("app", "b"): 'all = ["app[x]", "acme.b"]',
        ("app", "c"): 'sea = { path = "../c" }',
    }


def test_crates_depend_through_the_workspace_paths_and_renames(repository, read):
    root = '[workspace]\n[workspace.dependencies]\nfirst = { package = "a", path = "crates/a" }\n'
    app = (
        '[package]\nname = "app"\n[dependencies]\nfirst.workspace = true\nbee = { package = "b", version = "1" }\n'
        "[target.'cfg(unix)'.dev-dependencies.c]\npath = \"../c\"\n"
    )
    files = {f"crates/{name}/Cargo.toml": f'[package]\nname = "{name}"\n' for name in "abc"}
    repository.commit({**files, "crates/app/Cargo.toml": app, "Cargo.toml": root})
    assert read(repository.path).facts("DEPENDS_ON") == {
        ("crates/app", "crates/a"): "first.workspace = true",
        ("crates/app", "crates/b"): 'bee = { package = "b", version = "1" }',
        ("crates/app", "crates/c"): "[target.'cfg(unix)'.dev-dependencies.c]",
    }


def test_a_broken_manifest_is_reported_and_its_component_stays(repository, read):
    repository.commit({"a/package.json": '{"name": "a",}', "b/package.json": package("b", dependencies={"a": "1"})})
    found = read(repository.path)
    assert (found.spared, found.ends("b", "DEPENDS_ON")) == ({"a/package.json"}, {"a"})
    assert "line 1" in found.problems[0]


def test_a_commit_touches_the_nearest_component_of_each_path(repository, read):
    repository.commit({"a/go.mod": "module a", "a/b/go.mod": "module b", "c/go.mod": "module c"})
    commit = repository.commit({"a/b/x/y.go": "", "c/ü\n.go": "", "loose.go": ""})
    found = read(repository.path)
    assert (found.ends(commit, "TOUCHES_COMPONENT"), found.ends("a/b", "PART_OF")) == ({"a/b", "c"}, {"a"})


def test_a_sweeping_commit_touches_every_component(repository, read):
    commit = repository.commit({**{f"m{n}/go.mod": f"module m{n}" for n in range(40)}, "m9/a.go": ""})
    assert len(read(repository.path).ends(commit, "TOUCHES_COMPONENT")) == 40


def test_a_module_among_test_data_is_a_component_once_another_requires_it(repository, read):
    files = {f"db/testdata{name}/go.mod": f"module acme.test/db/testdata{name}\n" for name in ("", "/input")}
    api = "module acme.test/api\nrequire acme.test/db/testdata v0.1.0\n"
    repository.commit({**files, "db/go.mod": "module acme.test/db\n", "api/go.mod": api})
    found = read(repository.path)
    assert (found.ends("api", "DEPENDS_ON"), "db/testdata/input" in found.entities) == ({"db/testdata"}, False)
    assert found.problems == ["not read, as test data that no other module requires: db/testdata/input/go.mod"]


def test_ownership_files_and_manifests_that_are_passed_over_are_named(repository, read):
    files = {".github/CODEOWNERS": "* @ada", "CODEOWNERS": "* @bo", "app/Gemfile": "", "ui/OWNERS": "ada@acme.test"}
    repository.commit(files)
    assert [one.split(": ")[one.startswith("not read")] for one in read(repository.path).problems] == [
        "CODEOWNERS",
        "app/Gemfile",
        "ui/OWNERS",
    ]


def test_gitlab_default_owners_quote_their_heading(repository, read):
    repository.commit({".gitlab/CODEOWNERS": "* @noor.haddad\n[Tills] @acme/shop/tills\n/till/\n", "till/a.py": ""})
    assert read(repository.path).facts("OWNED_BY") == {
        ("repo", "@noor.haddad"): "* @noor.haddad",
        ("till", "@noor.haddad"): "* @noor.haddad",
        ("till", "@acme/shop/tills"): "[Tills] @acme/shop/tills",
    }


def test_a_folder_among_examples_is_known_only_by_its_path():
    known = {path: [one.value for one in path_aliases(path)] for path in ("lib/ssr", "playground/ssr")}
    assert known == {"lib/ssr": ["lib/ssr", "ssr"], "playground/ssr": ["playground/ssr"]}
