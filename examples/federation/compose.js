// Prints the supergraph of running subgraphs. Usage: node compose.js apollo|hive NAME=URL...
// THROUGHLINE_KEY is sent to the subgraph named "memory", whose schema needs a credential like any other request.
import { parse } from "graphql";

const composers = { apollo: "@apollo/composition", hive: "@theguild/federation-composition" };
const [composer, ...pairs] = process.argv.slice(2);

function fail(message) {
  console.error(message);
  process.exit(1);
}

async function subgraph(pair) {
  const [name, url] = pair.split(/=(.*)/);
  const key = name === "memory" && process.env.THROUGHLINE_KEY;
  const response = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) },
    body: JSON.stringify({ query: "{ _service { sdl } }" }),
  });
  const { data, errors } = await response.json();
  if (errors) fail(`${name}: ${errors[0].message}`);
  return { name, url, typeDefs: parse(data._service.sdl) };
}

if (!Object.hasOwn(composers, composer) || !pairs.length) fail("Usage: node compose.js apollo|hive NAME=URL...");
const { composeServices } = await import(composers[composer]);
const { supergraphSdl, errors } = composeServices(await Promise.all(pairs.map(subgraph)));
if (errors?.length) fail(errors.map((error) => error.message).join("\n"));
console.log(supergraphSdl);
