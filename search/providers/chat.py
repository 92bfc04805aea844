"""A language model at OpenAI, or at any server with the same API."""

import asyncio
from collections.abc import AsyncGenerator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from graph.errors import Unavailable
from search.local.loading import Loading
from search.providers.calls import INDEXING_PATIENCE, Account, Answered, Caller
from search.providers.openai import open_client

if TYPE_CHECKING:
    import httpx2
    import openai

PROVIDER = "The language model"
ASKING_PATIENCE = 5.0  # The longest wait that a person who has asked sits out, in seconds.

Messages = Sequence[Mapping[str, str]]


@dataclass(frozen=True, slots=True)
class Completion:
    text: str
    refused: bool = False
    cut_off: bool = False
    tokens: int | None = None  # In and out, if the server says.


class Chat:
    def __init__(
        self, model: str, account: Account, most_output: int, transport: "httpx2.AsyncBaseTransport | None" = None
    ) -> None:
        self.model, self.url, self.most_output = model, account.url, most_output
        self.seconds = account.seconds
        self._caller = Caller(PROVIDER, account)
        self._client = Loading(partial(_open, account, transport))
        # Other servers know only the older name of the limit.
        self._options: dict[str, Any] = {
            "temperature": 0,
            "max_tokens" if account.url else "max_completion_tokens": most_output,
        }

    async def close(self) -> None:
        if client := self._client.loaded:
            await client.close()

    async def complete(self, messages: Messages, schema: Mapping[str, Any] | None = None) -> Completion:
        """With a schema, the reply is held to it. Raises InvalidInput if the request is at fault, or Unavailable."""
        held = {"type": "json_schema", "json_schema": {"name": "reply", "strict": True, "schema": schema}}
        await self._client.get()

        async def send() -> Completion:
            answer = await self._create(messages, **({"response_format": held} if schema else {}))
            choice = answer.choices[0]
            return Completion(
                choice.message.content or "",
                refused=bool(choice.message.refusal) or choice.finish_reason == "content_filter",
                cut_off=choice.finish_reason == "length",
                tokens=answer.usage.total_tokens if answer.usage else None,
            )

        return await self._caller.call(send, INDEXING_PATIENCE)

    async def stream(self, messages: Messages) -> AsyncGenerator[Completion]:
        """The reply in pieces. One that breaks off raises Unavailable, and is not asked for again."""
        await self._client.get()
        ended = False
        async with await self._caller.call(partial(self._create, messages, stream=True), ASKING_PATIENCE) as events:
            while True:
                try:
                    event = await asyncio.wait_for(anext(events, None), self.seconds)
                except Exception as error:  # The network's, the SDK's, or the time-out.
                    raise Unavailable(f"{PROVIDER} broke off its answer: {type(error).__name__}") from error
                if event is None:
                    break
                for choice in (event.choices or [])[:1]:
                    delta, reason = choice.delta, choice.finish_reason
                    ended |= reason is not None
                    refused = bool(delta and delta.refusal) or reason == "content_filter"
                    yield Completion((delta and delta.content) or "", refused, cut_off=reason == "length")
        if not ended:
            raise Unavailable(f"{PROVIDER} broke off its answer")

    async def _create(self, messages: Any, **more: Any) -> Any:
        import openai

        client = await self._client.get()
        while True:
            options = self._options
            try:
                return await client.chat.completions.create(model=self.model, messages=messages, **options, **more)
            except openai.APIStatusError as error:
                if error.status_code != 400 or (mended := _mended(options, str(error.body))) == options:
                    raise Answered(error.status_code, error.response.headers, error.body) from error
                self._options = mended


def _mended(options: dict[str, Any], complaint: str) -> dict[str, Any]:
    """Reasoning models take no temperature, and only the newer name of the limit."""
    newer = "max_completion_tokens"
    kept = {name: value for name, value in options.items() if name != "temperature" or name not in complaint}
    return {newer if name == "max_tokens" and newer in complaint else name: value for name, value in kept.items()}


def _open(account: Account, transport: "httpx2.AsyncBaseTransport | None") -> "openai.AsyncOpenAI":
    client = open_client(account, transport)
    _ = client.chat.completions  # Imported on first use.
    return client
