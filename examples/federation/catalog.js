// A second subgraph: a small service catalog. Usage: node catalog.js [PORT]
import { readFileSync } from "node:fs";
import { buildSubgraphSchema } from "@apollo/subgraph";
import { parse } from "graphql";
import { serve } from "./serve.js";

const SOURCE = "catalog";
const services = [
  { slug: "billing", tier: 1, runbook: { path: "runbooks/billing.md", pages: 4 } },
  { slug: "checkout", tier: 1, runbook: { path: "runbooks/checkout.md", pages: 7 } },
  { slug: "newsletter", tier: 3, runbook: { path: "runbooks/newsletter.md", pages: 1 } },
];

const typeDefs = parse(readFileSync(new URL("catalog.graphql", import.meta.url), "utf8"));
const resolvers = {
  Query: {
    search: (_, { words }) => services.filter(({ slug }) => slug.includes(words.toLowerCase())),
  },
  Service: {
    memory: ({ slug }) => ({ type: "service", source: SOURCE, sourceId: slug }),
  },
  MemoryEntity: {
    service: ({ type, source, sourceId }) =>
      type === "service" && source === SOURCE ? services.find(({ slug }) => slug === sourceId) : null,
  },
};

await serve({ schema: buildSubgraphSchema({ typeDefs, resolvers }) }, process.argv[2] ?? 4001);
