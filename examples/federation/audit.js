// Prints the results of the GraphQL-over-HTTP audits of each endpoint, as JSON. Usage: node audit.js URL...
import { auditServer } from "graphql-http";

const results = {};
for (const url of process.argv.slice(2)) {
  results[url] = (await auditServer({ url })).map(({ id, name, status, reason }) => ({ id, name, status, reason }));
}
console.log(JSON.stringify(results, null, 2));
