"""The command as a user runs it. Neo4j is slow to start, so most tests share one gateway."""

import json
import os
import re
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace

import httpx
import psutil
import pytest
from mcp import Client, StdioServerParameters

from gateway.data_dir import DataFolder
from tests.gateway.processes import PATIENCE_SECONDS, eventually, is_running, listening
from tests.ingest.sources.graph_tsv.files import item, link, tsv

COMMAND = [sys.executable, "-P", "-m", "gateway"]


def throughline(*arguments, cwd=None, stdin=subprocess.DEVNULL, **variables):
    command = [*COMMAND, *map(str, arguments)]
    done = subprocess.run(
        command,
        stdin=stdin,
        capture_output=True,
        text=True,
        cwd=cwd,
        env=os.environ | variables,
        timeout=PATIENCE_SECONDS,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


@contextmanager
def in_background(log, *arguments):
    with log.open("w") as output:
        process = psutil.Popen([*COMMAND, *map(str, arguments)], stdout=output, stderr=output)
    try:
        yield process
    finally:
        if is_running(process):
            process.terminate()
        process.wait(PATIENCE_SECONDS)


async def printed(process, log, pattern):
    await eventually(lambda: re.search(pattern, log.read_text()) or not is_running(process))
    found = re.search(pattern, log.read_text())
    assert found, log.read_text()
    return found


def write_notes(folder, **notes):
    folder.mkdir(exist_ok=True)
    for name, text in notes.items():
        (folder / f"{name}.md").write_text(text)
    return folder


@pytest.fixture(scope="module")
async def gateway(tmp_path_factory):
    root = tmp_path_factory.mktemp("cli")
    data, log = root / "my dätä", root / "up.log"
    notes = write_notes(
        root / "my notes",
        leave="# New Parent Leave\nParents get sixteen weeks off, fully paid, after a birth or an adoption.",
        deploys="# Deploys\nWe ship from the main branch every weekday morning.",
    )
    with in_background(log, "up", notes, "--data-dir", data, "--port", 0, "--workers", 2) as process:
        url = (await printed(process, log, r"searchable at (\S+)/\n"))[1]
        yield SimpleNamespace(process=process, data=data, log=log, url=url)


def documents(gateway):
    asked = {"query": "{ status { documents } }"}
    answer = httpx.post(f"{gateway.url}/graphql", json=asked, trust_env=False, timeout=PATIENCE_SECONDS).json()
    return answer["data"] and answer["data"]["status"]["documents"]


def test_up_imports_its_sources_and_serves_them(gateway):
    assert "2 added, 0 changed, 0 unchanged, 0 removed, 0 skipped" in gateway.log.read_text()
    assert documents(gateway) == 2
    assert (gateway.data / "owner.json").stat().st_mode & 0o777 == 0o600


def test_search_and_status_go_through_the_running_gateway(gateway):
    found = throughline("search", "time off for a new baby", "--json", "--first", 1, "--data-dir", gateway.data)
    assert [hit["entity"]["name"] for hit in json.loads(found.stdout)["hits"]] == ["New Parent Leave"]
    assert "Starting" not in found.stderr
    assert re.search(r"Documents +2\n", throughline("status", "--data-dir", gateway.data).stdout)


async def test_an_agent_starts_the_mcp_server_and_extraction_is_estimated_with_no_model(gateway):
    arguments = [*COMMAND[1:], "mcp", "--data-dir", str(gateway.data)]
    async with Client(StdioServerParameters(command=COMMAND[0], args=arguments, env=dict(os.environ))) as client:
        assert len((await client.list_tools()).tools) == 9
        found = await client.call_tool("context", {"question": "time off for a new baby"})
    assert "[1] New Parent Leave" in found.structured_content["text"]
    assert "2 requests: about " in throughline("extract", "--dry-run", "--data-dir", gateway.data).stdout


def test_doctor_asks_the_running_gateway_about_its_engines(gateway):
    done = throughline("doctor", "--data-dir", gateway.data)
    assert done.returncode == 0, done.stdout
    assert re.search(r"ok +neo4j +5\.26\.\d+ community", done.stdout) and re.search(r"ok +dead letters", done.stdout)


def test_one_bad_source_fails_the_command_but_not_the_other_sources(gateway, scope, tmp_path):
    write_notes(tmp_path / "good", one="# One\nThe first note.")
    where = ["--data-dir", gateway.data, "--workspace", scope.workspace, "--json"]
    done = throughline("import", "missing", gateway.data, "good", *where, cwd=tmp_path)
    missing, own, good = json.loads(done.stdout)["sources"]
    assert done.returncode == 1
    assert str(tmp_path / "missing") in missing["error"]
    assert "data folder" in own["error"]
    assert good["added"] == 1
    status = json.loads(throughline("status", *where).stdout)
    assert (status["documents"], status["unindexedChunks"]) == (1, 0)


def test_a_mass_removal_fails_the_import_until_it_is_confirmed(gateway, scope, tmp_path):
    importing = [
        "import",
        write_notes(tmp_path, one="# One"),
        "--no-wait",
        "--data-dir",
        gateway.data,
        "--workspace",
        scope.workspace,
    ]
    assert throughline(*importing).returncode == 0
    (tmp_path / "one.md").unlink()
    held = throughline(*importing)
    assert held.returncode == 1 and "removals held: 1" in held.stdout and "one.md" in held.stdout
    assert "1 removed" in throughline(*importing, "--confirm-removals").stdout


def test_sync_follows_a_config_file_and_status_shows_how_it_went(gateway, scope, tmp_path):
    write_notes(tmp_path / "notes", one="# One\nThe first note.")
    config = tmp_path / "sources.toml"
    config.write_text("[[sources]]\nname = 'gone'\npath = 'gone'\n[[sources]]\nname = 'notes'\npath = 'notes'")
    where = ["--config", config, "--data-dir", gateway.data, "--workspace", scope.workspace]
    done = throughline("sync", *where)
    assert (done.returncode, done.stdout) == (
        1,
        "notes (path): 1 added, 0 changed, 0 unchanged, 0 removed, 0 skipped\n",
    )
    assert "Could not sync gone" in done.stderr
    assert re.search(r"Sources +gone .*\n +last run .*failed \(1 in a row\)", throughline("status", *where).stdout)
    assert throughline("dead-letters", "retry", "--all", *where).stdout == "0 processed, 0 still dead.\n"
    config.write_text("[components]\nlib = 3")
    checked = throughline("import", "--check", tmp_path / "notes", *where)
    assert checked.returncode == 2 and f"{config}: [components], key lib" in checked.stderr


async def test_a_gateway_runs_a_source_that_is_added_to_its_config_file(gateway, scope, tmp_path):
    write_notes(tmp_path, one="# One\nThe first note.")
    config = gateway.data / "throughline.toml"
    config.write_text(f"[[sources]]\nname = 'notes'\npath = '{tmp_path}'\nworkspace = '{scope.workspace}'")
    asking = ["status", "--json", "--data-dir", gateway.data, "--workspace", scope.workspace]
    last = await eventually(lambda: json.loads(throughline(*asking).stdout)["syncSources"][0]["lastRun"])
    config.write_text("")
    assert last["counts"]["added"] == 1


def test_imported_text_is_never_markup_or_a_terminal_escape(gateway, scope, tmp_path):
    write_notes(tmp_path, odd="# Walrus\nA walrus [bold]stays[/red] \x1b[2J \x9b31m :smile: put.")
    where = ["--data-dir", gateway.data, "--workspace", scope.workspace]
    assert throughline("import", tmp_path, "--no-wait", *where).returncode == 0
    shown = throughline("search", "walrus", *where).stdout
    assert "[bold]stays[/red]" in shown and ":smile:" in shown
    assert "\x1b" not in shown and "\x9b" not in shown


def test_a_graph_goes_in_comes_out_is_erased_and_is_restored(gateway, scope, tmp_path):
    text = tsv(item("a", "Café au lait"), item("b"), link("l", "a", "supports", "b"))
    (tmp_path / "graph.tsv").write_bytes(text.encode())
    where = ["--data-dir", gateway.data, "--workspace", scope.workspace]
    importing = ["import", tmp_path / "graph.tsv", "--origin", "mind", *where]
    assert "(graph-tsv): 3 added" in throughline(*importing).stdout
    assert throughline("export", "--format", "graph-tsv", *where, PYTHONIOENCODING="ascii").stdout == text

    assert json.loads(throughline("export", "--format", "jsonl", *where).stdout.splitlines()[-1])["type"] == "SUPPORTS"
    assert len(throughline("export", "--format", "jsonl", "--origin", "mind", *where).stdout.splitlines()) == 3

    mistaken = throughline("erase", "--origin", "mint", "--yes", *where)
    assert mistaken.returncode == 1 and "it has mind" in mistaken.stderr
    assert throughline("erase", "--origin", "mind", "--yes", *where).returncode == 0
    refused = throughline(*importing)
    assert refused.returncode == 1 and "--restore-erased" in refused.stderr
    assert "3 added" in throughline(*importing, "--restore-erased").stdout
    assert (
        throughline(
            "export", "--format", "graph-tsv", "--output", "out.tsv", "--public-only", *where, cwd=tmp_path
        ).returncode
        == 0
    )
    assert (tmp_path / "out.tsv").read_bytes() == text.encode()


def test_an_export_is_its_owners_alone_and_has_nothing_restricted_unless_asked(gateway, scope, tmp_path):
    write_notes(tmp_path, pay="---\naudience: hr\n---\n# Pay\nWalrus bands.", menu="# Menu\nSoup.")
    where, file = ["--data-dir", gateway.data, "--workspace", scope.workspace], tmp_path / "out.jsonl"
    assert throughline("import", tmp_path, "--no-wait", *where).returncode == 0
    file.touch(0o644)
    assert "documents: 1" in throughline("export", file, *where).stderr
    assert "Soup" in file.read_text() and "Walrus" not in file.read_text()
    assert sys.platform == "win32" or file.stat().st_mode & 0o777 == 0o600
    assert "Walrus" in throughline("export", "--format", "jsonl", "--include-restricted", *where).stdout


@pytest.mark.skipif(sys.platform == "win32", reason="it has no pseudo-terminals")
@pytest.mark.parametrize(("answer", "status"), [(b"\n", 1), (b"y\n", 0)])
def test_erasure_asks_first_on_a_terminal(gateway, scope, answer, status):
    keyboard, terminal = os.openpty()
    try:
        os.write(keyboard, answer)
        where = ["--data-dir", gateway.data, "--workspace", scope.workspace]
        done = throughline("erase", "--everything", *where, stdin=terminal)
    finally:
        os.close(keyboard)
        os.close(terminal)
    assert f"Erase everything in the workspace '{scope.workspace}'?" in done.stderr
    assert (done.returncode, "Erased" in done.stdout) == (status, status == 0)


def test_a_check_reports_bad_rows_and_touches_nothing(tmp_path):
    (tmp_path / "good.tsv").write_text(tsv(item("a", "Tea")))
    (tmp_path / "bad.tsv").write_text(tsv(item("a"), item("b", certainty="2")))
    good = throughline("import", "--check", "good.tsv", "--json", "--data-dir", "data", cwd=tmp_path)
    bad = throughline("import", "--check", ".", "--data-dir", "data", cwd=tmp_path)
    assert (good.returncode, json.loads(good.stdout)["sources"][0]["records"][0]["content"]) == (0, "Tea")
    assert bad.returncode == 1 and "bad.tsv: line 3, column 6 (certainty)" in bad.stdout
    assert not (tmp_path / "data").exists()


def test_a_second_gateway_on_the_same_folder_is_sent_to_the_first(gateway):
    done = throughline("up", "--data-dir", gateway.data, "--port", 0)
    assert done.returncode == 1
    assert gateway.url in done.stderr


def test_eval_scores_the_example_company_and_fails_on_a_threshold_or_drift(gateway, scope, tmp_path):
    root, baseline = Path(__file__).parents[3], tmp_path / "baseline.json"
    where = ["--data-dir", gateway.data, "--workspace", scope.workspace]
    assert throughline("import", "examples/company", *where, cwd=root).returncode == 0
    command = ["eval", root / "examples/company-suite.yaml", *where]
    floors = "hybrid.answers=1,graph.answers=1,hybrid.recall=0.9"
    done = throughline(*command, "--min", floors, "--save-baseline", baseline, "--json")
    report = json.loads(done.stdout)
    asked = report["questions"]
    assert (done.returncode, report["failures"], asked["unresolved"], asked["ambiguous"]) == (0, [], [], [])
    assert asked["modes"]["hybrid"]["tags"]["ownership"]["questions"] == 10
    assert asked["modes"]["knowledge"]["answerAccuracy"] is None

    saved = baseline.read_text()
    assert throughline("erase", "--source", "linear", "--yes", *where).returncode == 0
    gates = ["--min", "alignment.answers=0.9", "--baseline", baseline, "--save-baseline", baseline]
    done = throughline(*command, "--mode", "hybrid", *gates)
    assert (done.returncode, baseline.read_text()) == (1, saved)
    assert "'FLT-22' in What is blocking FLT-21?" in done.stdout
    assert "[hybrid] what is PAY-11 waiting on: answer accuracy 1.00 to 0.00" in done.stdout
    assert "hybrid: answer accuracy fell from 1.000" in done.stdout
    assert "hybrid, tag alignment: answer accuracy is 0.286, below 0.9" in done.stdout
    assert throughline(*command, "--baseline", tmp_path / "missing.json").returncode == 2


async def test_every_worker_serves_and_is_counted_and_one_that_is_killed_comes_back(gateway):
    def workers():
        port = httpx.URL(gateway.url).port
        children = (one for one in gateway.process.children() if is_running(one))
        return [
            one for one in children if "gateway.cli.worker" in one.cmdline() and port in dict(listening(one)).values()
        ]

    def searches():
        metrics = httpx.get(f"{gateway.url}/metrics", trust_env=False, timeout=PATIENCE_SECONDS).text
        return sum(map(float, re.findall(r"^throughline_searches_total\S* (\S+)", metrics, re.MULTILINE)))

    [worker], before, served, held = workers(), searches(), 0, []
    while served < 4 or not any(one.raddr and one.laddr.port == httpx.URL(gateway.url).port for one in held):
        with httpx.Client(trust_env=False, timeout=PATIENCE_SECONDS) as client:
            found = client.post(f"{gateway.url}/api/knowledge/search", json={"query": "newborn baby"}).json()
            held, served = worker.net_connections(), served + 1
        assert found["degraded"] == [] and "New Parent Leave" in json.dumps(found) and served < 50
    assert [searches() for _ in range(4)] == [before + served] * 4
    worker.kill()
    await eventually(lambda: not is_running(worker))
    assert documents(gateway) == 2
    await eventually(workers)


async def test_a_killed_neo4j_comes_back_with_its_data(gateway):
    [java] = (child for child in gateway.process.children(recursive=True) if child.name() == "java")
    assert [address.removeprefix("::ffff:") for address, _ in listening(java)] == ["127.0.0.1"]
    java.kill()
    await printed(gateway.process, gateway.log, "Neo4j is running again")
    assert documents(gateway) == 2


async def test_no_engine_outlives_a_killed_gateway_and_a_command_then_runs_alone(gateway):
    """This ends the shared gateway, so it comes after the tests that use it."""
    engines = gateway.process.children(recursive=True)
    assert engines
    gateway.process.kill()
    gateway.process.wait()
    alone = throughline("search", "parental leave", "--data-dir", gateway.data)
    assert "Starting Neo4j" in alone.stderr
    assert " 1. New Parent Leave" in alone.stdout
    assert not any(map(is_running, engines))


async def test_up_waits_for_a_short_command_and_stops_its_engines_when_told_to(gateway, tmp_path, monkeypatch):
    monkeypatch.setenv("THROUGHLINE_LOG_FORMAT", "json")
    data, log = gateway.data, tmp_path / "up.log"
    if is_running(gateway.process):
        gateway.process.terminate()
        gateway.process.wait(PATIENCE_SECONDS)
    with ExitStack() as held:
        with DataFolder(data).own():
            process = held.enter_context(in_background(log, "up", "--data-dir", data, "--port", 0))
            await printed(process, log, f"in use by process {os.getpid()}. Waiting")
        url = (await printed(process, log, r"GraphiQL at (\S+)/graphql"))[1]
        assert documents(SimpleNamespace(url=url)) == 2
        engines = process.children(recursive=True)
        process.terminate()
        assert process.wait(PATIENCE_SECONDS) == 0
    assert engines and not any(map(is_running, engines))
    assert "Traceback" not in log.read_text()
    messages = [json.loads(line)["message"] for line in log.read_text().splitlines()]
    assert (messages.count("request"), messages[-1]) == (1, "Stopped.")


def test_a_busy_port_is_reported_before_any_engine_starts(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = throughline("up", "--data-dir", tmp_path, "--port", taken.getsockname()[1])
    assert done.returncode == 1
    assert "another program is using that port" in done.stderr
    assert not (tmp_path / "neo4j").exists()


def test_data_from_a_newer_release_is_refused_untouched(tmp_path):
    (tmp_path / "format").write_text("999\n")
    done = throughline("status", "--data-dir", tmp_path)
    assert done.returncode == 1
    assert "format 999" in done.stderr
    assert {path.name for path in tmp_path.iterdir()} <= {"format", "owner.lock"}
    assert (tmp_path / "format").read_text() == "999\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["up", "--host", "0.0.0.0"], "not a loopback address"),
        (["up", "--port", "70000"], "--port is not valid"),
        (["import"], "Missing argument"),
        (["import", "a", "b", "--origin", "both"], "one source"),
        (["export", "--format", "xml"], "graph-tsv"),
        (["export", "--format", "graph-tsv", "--output", "no/such/folder.tsv"], "a folder that exists"),
        (["erase", "--origin", "a", "--everything", "--yes"], "exactly one"),
        (["erase", "--everything"], "add --yes"),
        (["search", " "], "empty"),
        (["search", "x", "--mode", "psychic"], "psychic"),
        (["status", "--workspace", "a/b"], "--workspace is not valid"),
    ],
)
def test_a_wrong_call_exits_with_2_and_touches_nothing(tmp_path, arguments, cause):
    done = throughline(*arguments, THROUGHLINE_DATA_DIR=str(tmp_path / "data"))
    assert done.returncode == 2
    assert cause in done.stderr
    assert not (tmp_path / "data").exists()


def test_the_version_is_printed():
    assert re.fullmatch(r"throughline \d+\.\d+\.\d+\n", throughline("--version").stdout)


@pytest.mark.parametrize("command", ["import", "up"])
def test_the_help_lists_what_the_sources_descriptors_accept(command):
    shown = " ".join(throughline(command, "--help").stdout.split())
    assert "a Slack export" in shown and "a mysql:// URL" in shown


def test_the_command_starts_without_loading_the_gateway():
    program = "import sys, gateway.cli; print([one for one in ('prometheus_client', 'neo4j') if one in sys.modules])"
    assert subprocess.run([sys.executable, "-P", "-c", program], capture_output=True, text=True).stdout == "[]\n"
