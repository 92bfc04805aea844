"""Embeddings from OpenAI, or from any server with the same API."""

from functools import partial
from typing import TYPE_CHECKING

from search.loopback import is_loopback_url
from search.models.embedders import Choice
from search.models.local.loading import Loading
from search.models.providers.calls import Account, StatusError
from search.models.providers.hosted import HostedEmbedder

if TYPE_CHECKING:
    import httpx2
    import openai

URL = "https://api.openai.com/v1"
EMBEDDING_MODEL = "text-embedding-3-small"


def open_client(account: Account, transport: "httpx2.AsyncBaseTransport | None" = None) -> "openai.AsyncOpenAI":
    """Blocks while it imports the SDK."""
    import httpx2
    import openai

    url = account.url or URL
    direct = httpx2.AsyncHTTPTransport() if is_loopback_url(url) else None  # An explicit transport bypasses proxies.
    client = openai.AsyncOpenAI(
        base_url=url,
        api_key=account.key or "none",  # Given no key, it would send OPENAI_API_KEY.
        timeout=account.seconds,
        max_retries=0,
        http_client=httpx2.AsyncClient(transport=transport or direct),
    )
    # It took these from OPENAI_* variables, which were not set for us and may be meant for another server.
    client.organization = client.project = None
    client._custom_headers = {}
    _ = client.embeddings, client.chat.completions  # Imported on first use.
    return client


class OpenAIEmbedder(HostedEmbedder["openai.AsyncOpenAI"]):
    provider = "OpenAI"
    max_texts = 2048
    max_request_bytes = 300_000
    max_text_bytes = 8191

    def __init__(self, choice: Choice, account: Account, transport: "httpx2.AsyncBaseTransport | None" = None) -> None:
        super().__init__(choice, account, Loading(partial(open_client, account, transport)))

    async def close(self) -> None:
        if client := self._client.loaded:
            await client.close()

    async def _request(self, client: "openai.AsyncOpenAI", texts: list[str], query: bool) -> list[list[float]]:
        import openai

        dimensions = self.choice.dimensions or openai.omit
        try:
            answer = await client.embeddings.create(model=self.name, input=texts, dimensions=dimensions)
        except openai.APIStatusError as error:
            raise StatusError(error.status_code, error.response.headers, error.body) from error
        return [one.embedding for one in sorted(answer.data, key=lambda one: one.index or 0)]
