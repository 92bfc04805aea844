"""Checks that local models are on disk and intact, and that providers answer."""

import asyncio
from collections.abc import Awaitable
from pathlib import Path

from gateway.operations.doctor.findings import Finding, fault, ok, warning
from gateway.runtime.llm import open_chat
from gateway.runtime.models import embedder_choice, open_catalog, open_reranking
from gateway.settings import PREFIX, Settings, WrongCall
from graph.model.errors import ThroughlineError
from search.models.downloads import PinnedModel, file_digest, folder_of, is_fetched
from search.models.local.card import TOKENIZER, Card
from search.models.local.network import MINILM, MS_MARCO, naming_the_cause
from search.models.rerankers import LocalReranker

CALL_SECONDS = 20
PROBE_TOKENS = 16
WORD = "ping"
DOWNLOAD = "It is downloaded when first needed. With no network, set HF_ENDPOINT to a mirror, or copy a filled cache."
WRONG_SETTING = "Correct the setting. docs/models.md lists the choices."
PINNED = {model.repository: model for model in (MINILM, MS_MARCO)}


async def embedder(settings: Settings) -> list[Finding]:
    catalog = open_catalog(settings)
    try:
        choice = embedder_choice(settings)
    except WrongCall as error:
        return [fault("embedder", str(error), WRONG_SETTING)]
    found = []
    if choice.model != MINILM.repository:  # Chunks are measured with its tokenizer, whatever the embedder.
        only = PinnedModel(MINILM.repository, {TOKENIZER: MINILM.files[TOKENIZER]})
        found.append(await asyncio.to_thread(_pinned, "tokenizer", only, catalog.cache_dir, True))
    if choice.provider == "local":
        return [*found, await asyncio.to_thread(_local, "embedder", choice.model, catalog.cache_dir, True)]
    hosted = catalog.embedder(choice)
    try:
        return [*found, await _answers("embedder", choice.provider, choice.model, hosted.embed_query(WORD))]
    finally:
        await hosted.close()


async def reranker(settings: Settings) -> list[Finding]:
    catalog = open_catalog(settings)
    try:
        reranking = open_reranking(settings, catalog)
    except WrongCall as error:
        return [fault("reranker", str(error), WRONG_SETTING)]
    model = reranking.reranker
    try:
        if isinstance(model, LocalReranker):
            return [await asyncio.to_thread(_local, "reranker", model.name, catalog.cache_dir, reranking.by_default)]
        return [await _answers("reranker", "cohere", model.name, model.score(WORD, [WORD]))]
    finally:
        await model.close()


async def language_model(settings: Settings) -> list[Finding]:
    if (chat := open_chat(settings)) is None:
        return []
    try:
        call = chat.complete([{"role": "user", "content": WORD}], PROBE_TOKENS)
        return [await _answers("language model", "llm", chat.model, call)]
    finally:
        await chat.close()


async def _answers(check: str, provider: str, model: str, call: Awaitable[object]) -> Finding:
    try:
        async with asyncio.timeout(CALL_SECONDS):
            await call
    except (ThroughlineError, TimeoutError) as error:
        name = PREFIX + provider.upper()
        cure = f"Check {name}_KEY, {name}_URL, the model's name and the network."
        return fault(check, str(error) or f"{provider} did not answer in {CALL_SECONDS} s", cure)
    return ok(check, f"{model} answers, through {provider}")


def _local(check: str, model: str, cache: Path, in_use: bool) -> Finding:
    if model in PINNED:
        return _pinned(check, PINNED[model], cache, in_use)
    folder = Path(model) if Path(model).is_absolute() else folder_of(model, cache)
    if not Path(model).is_absolute() and not is_fetched(folder):
        return _missing(check, model, in_use)
    try:
        with naming_the_cause(model):
            for file in (Card.of(folder).weights, folder / TOKENIZER):
                file.open("rb").close()
    except ThroughlineError as error:
        return fault(check, str(error), "Name a folder with tokenizer.json and the weights. See docs/models.md.")
    return ok(check, f"{model} is on disk")


def _pinned(check: str, model: PinnedModel, cache: Path, in_use: bool) -> Finding:
    folder = folder_of(model.repository, cache)
    digests = {name: file_digest(folder / name) for name in model.files}
    if damaged := [name for name, digest in digests.items() if digest not in (None, model.files[name])]:
        return warning(check, f"{folder / damaged[0]} is damaged", DOWNLOAD)
    if None in digests.values():
        return _missing(check, model.repository, in_use)
    return ok(check, f"{model.repository} is in the cache, with the pinned content")


def _missing(check: str, model: str, in_use: bool) -> Finding:
    if in_use:
        return warning(check, f"{model} is not in the cache", DOWNLOAD)
    return ok(check, f"{model} is downloaded if a search asks for it")
