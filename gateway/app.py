"""The HTTP application: every route, behind the guard."""

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Route

from gateway.api import graphql_routes
from gateway.control import control_route
from gateway.guard import LocalOnly
from gateway.knowledge import knowledge_routes
from gateway.services import Services
from gateway.webhooks import webhook_routes


def create_app(services: Services, control_token: str | None = None) -> Starlette:
    """Without a token there is no control route."""

    async def home(request: Request) -> Response:
        return RedirectResponse("graphql")

    async def alive(request: Request) -> Response:
        return JSONResponse({"alive": True})

    async def ready(request: Request) -> Response:
        """Neo4j alone decides. Without an index, writes are still accepted and search says what it lacks."""
        health = await services.health()
        return JSONResponse({"ready": health["neo4j"], "engines": health}, 200 if health["neo4j"] else 503)

    routes: list[BaseRoute] = [*graphql_routes(services), Route("/healthz", alive), Route("/readyz", ready)]
    routes.append(Route("/", home))
    routes += knowledge_routes(services)
    routes += webhook_routes(services)
    if control_token:
        routes.append(control_route(services, control_token))
    return Starlette(routes=routes, middleware=[Middleware(LocalOnly)])
