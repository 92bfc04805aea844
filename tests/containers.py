"""The three servers of docker/compose.yaml, in containers, where a Docker engine runs."""

import os
import re
import secrets
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import httpx
import yaml
from pydantic import SecretStr

CHOICE = "THROUGHLINE_TEST_ENGINES"
COMPOSE = Path(__file__).parents[1] / "docker" / "compose.yaml"
PORTS = {"neo4j": 7687, "meilisearch": 7700, "qdrant": 6333}
SECRETS = ("neo4j_password", "meilisearch_key", "qdrant_key")
PING_SECONDS = 2
START_SECONDS = 300


def usual_sockets():
    runtime = os.environ.get("XDG_RUNTIME_DIR")
    rootless = [Path(runtime) / "docker.sock"] if runtime else []
    return [Path("/var/run/docker.sock"), *rootless, Path.home() / ".docker" / "run" / "docker.sock"]


def docker_host(environment, sockets):
    """The address of the engine to use, or None for the local engines. A socket that is not there is not tried."""
    choice = environment.get(CHOICE, "").strip().lower()
    if choice not in ("", "local", "containers"):
        raise ValueError(f"{CHOICE} is {choice!r}; use local or containers, or unset it")
    if choice == "local":
        return None
    given = environment.get("DOCKER_HOST")
    hosts = [given] if given else [f"unix://{path}" for path in sockets if os.path.exists(path)]
    found = next(filter(_answers, hosts), None)
    if choice and not found:
        raise ValueError(f"{CHOICE} asks for containers, and no Docker engine answers; start one, or set DOCKER_HOST")
    return found


def _answers(host):
    import docker

    with suppress(docker.errors.DockerException, OSError):
        options = docker.utils.kwargs_from_env(os.environ | {"DOCKER_HOST": host})
        with closing(docker.DockerClient(timeout=PING_SECONDS, **options)) as client:
            return client.ping()
    return False


def service(name, variables):
    """Its image and environment, with `${NAME:?why}` and `${NAME:-default}` filled in as compose would."""
    described = yaml.safe_load(COMPOSE.read_text())["services"][name]

    def fill(found):
        return variables[found[1]] if found[2] == "?" else variables.get(found[1], found[3])

    pattern = r"\$\{(\w+):([?-])([^}]*)\}"
    return described["image"], {key: re.sub(pattern, fill, value) for key, value in described["environment"].items()}


@contextmanager
def running_servers(host):
    """The settings that point at them."""
    os.environ["DOCKER_HOST"] = host
    from testcontainers.core.container import DockerContainer

    made = {name: secrets.token_hex(24) for name in SECRETS}
    variables = {f"THROUGHLINE_{name.upper()}": value for name, value in made.items()}
    with ExitStack() as started:
        at = {}
        for name, port in PORTS.items():
            image, environment = service(name, variables)
            container = started.enter_context(DockerContainer(image).with_envs(**environment).with_exposed_ports(port))
            at[name] = f"{container.get_container_host_ip()}:{container.get_exposed_port(port)}"
        urls = {f"{name}_url": f"{'bolt' if name == 'neo4j' else 'http'}://{address}" for name, address in at.items()}
        wait_for_neo4j(urls["neo4j_url"], made["neo4j_password"])
        for url in (f"{urls['meilisearch_url']}/health", f"{urls['qdrant_url']}/readyz"):
            _until_it_works(lambda url=url: httpx.get(url, trust_env=False).raise_for_status(), httpx.HTTPError)
        yield urls | {name: SecretStr(value) for name, value in made.items()}


def wait_for_neo4j(url, password):
    import neo4j

    def ask():
        with neo4j.GraphDatabase.driver(url, auth=("neo4j", password)) as driver, driver.session() as session:
            session.run("RETURN 1").consume()

    _until_it_works(ask, (neo4j.exceptions.DriverError, neo4j.exceptions.TransientError, OSError))


def _until_it_works(attempt, failures):
    deadline = time.monotonic() + START_SECONDS
    while True:
        try:
            return attempt()
        except failures:
            if time.monotonic() > deadline:
                raise
        time.sleep(0.5)
