// Serves a supergraph with Apollo's gateway. Usage: node gateway.js SUPERGRAPH_FILE [PORT]
import { readFileSync } from "node:fs";
import { ApolloGateway, RemoteGraphQLDataSource } from "@apollo/gateway";
import { serve } from "./serve.js";

process.env.APOLLO_TELEMETRY_DISABLED = "true";

// The caller's own credential goes on to Throughline, which decides from it what they may see.
class Forwarding extends RemoteGraphQLDataSource {
  willSendRequest({ request, context }) {
    for (const name of ["authorization", "x-request-id"]) {
      if (context.headers?.[name]) request.http.headers.set(name, context.headers[name]);
    }
  }
}

const gateway = new ApolloGateway({
  supergraphSdl: readFileSync(process.argv[2], "utf8"),
  buildService: ({ name, url }) => new (name === "memory" ? Forwarding : RemoteGraphQLDataSource)({ url }),
});
await serve({ gateway }, process.argv[3] ?? 4002);
