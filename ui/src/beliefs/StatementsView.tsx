import { Link } from "wouter";
import { entityAddress, useAddress } from "../address";
import { graphql, useApi, usePages } from "../api/client";
import { FACT } from "../api/fragments";
import { Choices } from "../parts/Choices";
import { Heading, InGraphiql } from "../parts/Heading";
import { Empty, Loaded, More } from "../parts/states";
import { FactLine } from "../parts/things";
import { day, percent, shortened, titled } from "../words";

const STATEMENTS = graphql(
  `
  query Statements($stance: Stance, $domain: String, $state: StatementState!, $after: String) {
    statements(stance: $stance, domain: $domain, state: $state, first: 30, after: $after) {
      nodes {
        id content stance certainty perspective domain occurredAt
        entity { relationships(direction: OUT, first: 3) { nodes { ...Fact } } }
      }
      pageInfo { hasNextPage endCursor }
    }
  }
`,
  [FACT],
);

const STATISTICS = graphql(`
  query StatementStatistics($state: StatementState!) {
    statementStatistics(state: $state) { total byStance { value count } byDomain { value count } }
  }
`);

const STANCES = ["FACT", "OPINION", "ASPIRATION", "OBSERVATION", "QUESTION", "PROTOCOL"] as const;

export function StatementsView() {
  const { get, oneOf, set } = useAddress();
  const state = oneOf("state", ["ARCHIVED"]) ?? ("ACTIVE" as const);
  const variables = { stance: oneOf("stance", STANCES), domain: get("domain"), state };
  const asked = usePages(STATEMENTS, variables, (page) => page.statements.pageInfo);
  const counts = useApi(STATISTICS, { state }, { keep: true }).data?.statementStatistics;
  const stances = STANCES.map((value) => ({
    value,
    name: titled(value),
    count: counts && (counts.byStance.find((one) => one.value === value)?.count ?? 0),
  }));
  return (
    <div className="page">
      <Heading title="Statements" lead="Facts, opinions and aspirations, each with how certain its speaker was.">
        <InGraphiql query={STATEMENTS} variables={variables} />
      </Heading>
      <div className="controls">
        <Choices
          label="Stance"
          value={variables.stance ?? ""}
          choices={[{ value: "", name: "All", count: counts?.total }, ...stances]}
          onChange={(stance) => set({ stance: stance.toLowerCase() })}
        />
        <select
          aria-label="Domain"
          value={variables.domain ?? ""}
          onChange={(event) => set({ domain: event.target.value })}
        >
          <option value="">Any domain</option>
          {counts?.byDomain.map(
            ({ value, count }) =>
              value && (
                <option key={value} value={value}>
                  {value} ({count})
                </option>
              ),
          )}
        </select>
        <label className="check">
          <input
            type="checkbox"
            checked={state === "ARCHIVED"}
            onChange={(event) => set({ state: event.target.checked ? "archived" : null })}
          />
          Archived
        </label>
      </div>
      <Loaded from={asked}>
        {({ pages }) => {
          const statements = pages.flatMap((page) => page.statements.nodes);
          if (!statements.length)
            return (
              <Empty title="No statements here">
                They come from a graph.tsv, from JSON Lines, or from an agent that remembers something.
              </Empty>
            );
          return (
            <ul className="cards">
              {statements.map((one) => (
                <li key={one.id} className="card belief">
                  <div className="line">
                    <span className="badge">{titled(one.stance)}</span>
                    <span className="muted small">{percent(one.certainty)} certain</span>
                  </div>
                  <Link className="saying" href={entityAddress(one.id)}>
                    {shortened(one.content, 280)}
                  </Link>
                  {one.entity.relationships.nodes.map((fact) => (
                    <div key={fact.id} className="small">
                      <FactLine fact={{ ...fact, to: { ...fact.to, name: shortened(fact.to.name, 70) } }} at={one.id} />
                    </div>
                  ))}
                  <div className="muted small">
                    {[one.domain, one.perspective, one.occurredAt && day(one.occurredAt)].filter(Boolean).join(" · ")}
                  </div>
                </li>
              ))}
            </ul>
          );
        }}
      </Loaded>
      <More of={asked} />
    </div>
  );
}
