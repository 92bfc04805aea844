// GraphiQL, for /graphql and /subgraph. It opens on the query after the #, or else on the examples.

import { createGraphiQLFetcher, type Fetcher, type FetcherResult } from "@graphiql/toolkit";
import { GraphiQL } from "graphiql";
import { getOperationAST } from "graphql";
import { createClient } from "graphql-sse";
import { createRoot } from "react-dom/client";
import { authorization } from "../api/key";
import examples from "./examples.graphql?raw";
import "graphiql/style.css";
import "./page.css";

const url = location.origin + location.pathname;
const opening = new URLSearchParams(location.hash.slice(1));
const query = opening.get("query");
const overHttp = createGraphiQLFetcher({ url, enableIncrementalDelivery: false, headers: authorization() });

const fetcher: Fetcher = (asked, options) => {
  const operation = options?.documentAST && getOperationAST(options.documentAST, asked.operationName);
  if (operation?.operation !== "subscription") return overHttp(asked, options);
  const headers = { ...authorization(), ...options?.headers };
  return createClient({ url, headers, retryAttempts: 0 }).iterate({
    ...asked,
    operationName: asked.operationName ?? undefined,
  }) as FetcherResult;
};

const root = document.getElementById("root");
if (root) {
  createRoot(root).render(
    <GraphiQL
      fetcher={fetcher}
      defaultQuery={examples}
      query={query ?? undefined}
      variables={query ? (opening.get("variables") ?? "") : undefined}
    >
      <GraphiQL.Logo>
        <a href="./">Throughline</a>
      </GraphiQL.Logo>
    </GraphiQL>,
  );
}
