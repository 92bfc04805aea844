// Where to begin, while nothing is open.

import { Link } from "wouter";
import { address } from "../address";
import { graphql, useApi } from "../api/client";
import { THING } from "../api/fragments";
import { Empty, Loaded } from "../parts/states";
import { Kind } from "../parts/things";
import { shortened } from "../words";

const STARTS = graphql(
  `
  query Starts {
    repos: entities(type: "repo", first: 3) { nodes { ...Thing } }
    teams: entities(type: "team", first: 4) { nodes { ...Thing } }
    services: entities(type: "service", first: 4) { nodes { ...Thing } }
    docs: entities(type: "doc", first: 3) { nodes { ...Thing } }
  }
`,
  [THING],
);

export function Starts() {
  return (
    <Empty title="Start from anything">
      <p>Find a person, a service or a document. Click a node to expand it, and an edge to see its evidence.</p>
      <Loaded from={useApi(STARTS, {})} rows={1}>
        {(found) => (
          <ul className="chips">
            {Object.values(found)
              .flatMap((some) => some.nodes)
              .map(({ id, name, type }) => (
                <li key={id}>
                  <Link href={address("/graph", { open: id })}>
                    {shortened(name, 40)} <Kind type={type} />
                  </Link>
                </li>
              ))}
          </ul>
        )}
      </Loaded>
    </Empty>
  );
}
