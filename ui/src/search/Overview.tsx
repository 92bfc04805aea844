// What the search page shows before anything is asked.

import { Link } from "wouter";
import { address } from "../address";
import { graphql, useApi } from "../api/client";
import { useStatus } from "../api/status";
import { Loaded } from "../parts/states";
import { counted, shortened } from "../words";

const OVERVIEW = graphql(`
  query Overview {
    status { relationships }
    services: entities(type: "service", first: 12) { nodes { ...Example } }
    components: entities(type: "component", first: 12) { nodes { ...Example } }
    beliefs(type: MISSION, first: 3) { nodes { id text status } }
  }
  fragment Example on Entity { name owners(first: 1) { confidence } dependents(first: 1, maxHops: 1) { confidence } }
`);

export function Overview() {
  const { documents, entities } = useStatus();
  return (
    <Loaded from={useApi(OVERVIEW, {})} rows={1}>
      {({ status, services, components, beliefs }) => {
        const systems = [...services.nodes, ...components.nodes];
        const [owned, needed] = [
          systems.find((one) => one.owners.length),
          systems.findLast((one) => one.dependents.length),
        ];
        const examples = [
          owned && `Who owns ${owned.name}?`,
          needed && `What depends on ${needed.name}?`,
          documents > 0 && "How do I get started?",
        ];
        const mission = beliefs.nodes.find((one) => one.status === "ACTIVE");
        return (
          <div className="overview">
            <ul className="chips" aria-label="Examples">
              {examples.map(
                (q) =>
                  q && (
                    <li key={q}>
                      <Link href={address("/", { q })}>{shortened(q, 60)}</Link>
                    </li>
                  ),
              )}
            </ul>
            {mission && (
              <Link className="saying" href={address("/", { belief: mission.id })}>
                {mission.text}
              </Link>
            )}
            <p className="muted">
              {counted(documents, "document")} · {counted(entities, "entity")} ·{" "}
              {counted(status.relationships, "relationship")}, each with its evidence
            </p>
          </div>
        );
      }}
    </Loaded>
  );
}
