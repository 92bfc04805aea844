"""Embeddings and reranking from Cohere."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import httpx

from graph.model.errors import InvalidInput, Unavailable
from search.loopback import is_loopback_url
from search.models.embedders import Choice
from search.models.local.loading import Loading
from search.models.providers.calls import SEARCH_WAIT_SECONDS, Account, RetryingCaller, StatusError
from search.models.providers.hosted import HostedEmbedder
from search.text.tokens import encodable

if TYPE_CHECKING:
    import cohere

URL = "https://api.cohere.com"
EMBEDDING_MODEL = "embed-v4.0"
RERANK_MODEL = "rerank-v4.0-fast"
MAX_PASSAGES = 1000  # The most that Cohere advises for one call.
MAX_TEXT_LENGTH = 32_000  # Cohere cuts a text to what the model reads. This only bounds the request.


class _Connection:
    def __init__(self, account: Account, transport: httpx.AsyncBaseTransport | None) -> None:
        self._account = account
        direct = httpx.AsyncHTTPTransport() if is_loopback_url(account.url or URL) else None  # Bypasses proxies.
        self.http = httpx.AsyncClient(transport=transport or direct, timeout=account.seconds)
        self.client = Loading(self._open)

    def _open(self) -> "cohere.AsyncClientV2":
        import cohere

        url, key = self._account.url or URL, self._account.key or "none"  # Given no key, it would send CO_API_KEY.
        return cohere.AsyncClientV2(
            key, base_url=url, timeout=self._account.seconds, max_retries=0, httpx_client=self.http
        )


@contextmanager
def _as_status_error() -> Iterator[None]:
    from cohere.core.api_error import ApiError

    try:
        yield
    except ApiError as error:
        raise StatusError(
            error.status_code or 500, error.headers or {}, getattr(error.body, "message", error.body)
        ) from error


class CohereEmbedder(HostedEmbedder["cohere.AsyncClientV2"]):
    provider = "Cohere"
    max_texts = 96
    max_text_bytes = MAX_TEXT_LENGTH
    max_request_bytes = max_texts * max_text_bytes

    def __init__(self, choice: Choice, account: Account, transport: httpx.AsyncBaseTransport | None = None) -> None:
        self._connection = _Connection(account, transport)
        super().__init__(choice, account, self._connection.client)

    async def close(self) -> None:
        await self._connection.http.aclose()

    async def _request(self, client: "cohere.AsyncClientV2", texts: list[str], query: bool) -> list[list[float]]:
        size: dict[str, Any] = {"output_dimension": self.choice.dimensions} if self.choice.dimensions else {}
        with _as_status_error():
            answer = await client.embed(
                model=self.name,
                texts=texts,
                input_type="search_query" if query else "search_document",
                embedding_types=["float"],
                truncate="END",
                **size,
            )
        return answer.embeddings.float_ or []


class CohereReranker:
    def __init__(self, model: str, account: Account, transport: httpx.AsyncBaseTransport | None = None) -> None:
        self.name = model
        self._connection = _Connection(account, transport)
        self._caller = RetryingCaller("Cohere", account)

    async def ready(self) -> None:
        await self._connection.client.get()

    async def close(self) -> None:
        await self._connection.http.aclose()

    async def score(self, query: str, passages: Sequence[str]) -> list[float]:
        await self.ready()
        scores = [0.0] * len(passages)  # Cohere refuses an empty text, so that scores 0.
        places = [place for place, passage in enumerate(passages) if passage.strip() and query.strip()]
        for start in range(0, len(places), MAX_PASSAGES):
            part = places[start : start + MAX_PASSAGES]
            found = await self._score(_truncated(query), [_truncated(passages[place]) for place in part])
            for place, score in zip(part, found, strict=True):
                scores[place] = score
        return scores

    async def _score(self, query: str, passages: list[str]) -> list[float]:
        async def request() -> list[float]:
            client = await self._connection.client.get()
            with _as_status_error():
                answer = await client.rerank(model=self.name, query=query, documents=passages)
            found = {one.index: one.relevance_score for one in answer.results}
            if found.keys() != set(range(len(passages))):
                raise Unavailable(f"Cohere scored {len(found)} of {len(passages)} passages")
            return [min(1.0, max(0.0, found[place])) for place in range(len(passages))]

        try:
            return await self._caller.call(request, SEARCH_WAIT_SECONDS)
        except InvalidInput as error:
            raise Unavailable(str(error)) from error


def _truncated(text: str) -> str:
    return encodable(text.strip()[:MAX_TEXT_LENGTH])
