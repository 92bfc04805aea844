// @neo4j/graphql on Yoga over Throughline's own nodes and edges, with no checks of workspace, audience or time.
// node server.js PROCESSES
import cluster from "node:cluster";
import { createServer } from "node:http";
import { Neo4jGraphQL } from "@neo4j/graphql";
import { createYoga } from "graphql-yoga";
import neo4j from "neo4j-driver";

const relationships = ["TOUCHES_COMPONENT", "AUTHORED_BY", "OWNED_BY", "DEPENDS_ON"].flatMap((type) =>
  ["IN", "OUT"].map(
    (way) => `${way.toLowerCase()}${type}: [Entity!]! @relationship(type: "${type}", direction: ${way}, properties: "Fact")`,
  ),
);
const typeDefs = `
  type Entity @node { id: ID!, type: String!, name: String!, ${relationships.join(", ")} }
  type Fact @relationshipProperties {
    id: ID!
    recency: BigInt!
    type: String! @alias(property: "relationship_type")
    confidence: Float!
    detectedBy: String! @alias(property: "detected_by")
  }`;

async function serve(listening) {
  const driver = neo4j.driver(process.env.NEO4J_URL, neo4j.auth.basic("neo4j", process.env.NEO4J_PASSWORD));
  const schema = await new Neo4jGraphQL({ typeDefs, driver }).getSchema();
  const yoga = createYoga({ schema, logging: false, context: { sessionConfig: { database: "neo4j" } } });
  const server = createServer({ keepAliveTimeout: 600_000 }, yoga);
  server.listen(0, "127.0.0.1", () => listening(server.address().port));
}

const announce = (port) => console.log(`http://127.0.0.1:${port}/graphql`);
let waiting = Number(process.argv[2]);
if (cluster.isWorker) {
  await serve(() => {});
} else if (waiting === 1) {
  await serve(announce);
} else {
  cluster.on("listening", (_, { port }) => --waiting || announce(port));
  for (let started = 0; started < waiting; started++) cluster.fork();
}
