"""Strawberry's GraphiQL page, opening on our examples."""

import json
import re
from functools import cache
from importlib.resources import files

from strawberry.http.ides import get_graphql_ide_html


def examples() -> str:
    return files("gateway").joinpath("examples.graphql").read_text("utf-8")


@cache
def graphiql_page() -> str:
    opening = f"const EXAMPLE_QUERY = {json.dumps(examples())};"
    page = re.sub(r"const EXAMPLE_QUERY = `.*?`;", lambda _: opening, get_graphql_ide_html(), count=1, flags=re.DOTALL)
    return re.sub(r"<title>.*?</title>", "<title>Throughline</title>", page, count=1)
