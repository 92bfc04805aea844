import { Check, GitMerge, Undo2, X } from "lucide-react";
import { graphql, useApi } from "../api/client";
import { useStatus } from "../api/status";
import { Loaded } from "../parts/states";
import { Kind, ThingLink } from "../parts/things";
import { Proofs } from "../why/Proofs";
import { capital, counted, moment, plain, sourceName, titled } from "../words";
import { type Decision, type Item, verbOf } from "./operations";

const PROFILE = graphql(`
  query Profile($id: ID!) {
    entity(id: $id) { id name source aliases(first: 8) { type value } documents(first: 3) { totalCount nodes { id title } } }
  }
`);

function Profile({ id }: { id: string }) {
  return (
    <Loaded from={useApi(PROFILE, { id })} rows={2}>
      {({ entity }) =>
        entity && (
          <div className="proof small">
            <div>
              <ThingLink thing={entity} /> <span className="muted">from {sourceName(entity.source)}</span>
            </div>
            <dl className="pairs">
              {entity.aliases
                .filter((one) => one.type !== "canonical_name")
                .map(({ type, value }) => (
                  <div key={`${type} ${value}`}>
                    <dt>{plain(type)}</dt>
                    <dd>{value}</dd>
                  </div>
                ))}
            </dl>
            <span className="muted">In {counted(entity.documents.totalCount, "document")}</span>
            {entity.documents.nodes.map(({ id, title }) => (
              <div key={id} className="one-line">
                <ThingLink thing={{ id, name: title }} />
              </div>
            ))}
          </div>
        )
      }
    </Loaded>
  );
}

export function ItemDetail({ item, onDecide }: { item: Item; onDecide: (decision: Decision) => void }) {
  const isMerge = item.kind === "MERGE";
  const { mayWrite } = useStatus();
  return (
    <section className="card detail" aria-label="The item and its evidence">
      <div className="claim">
        <div className="line">
          <ThingLink thing={item.from} />
          <Kind type={item.from.type} />
        </div>
        <div className="verb">{verbOf(item)}</div>
        <div className="line">
          <ThingLink thing={item.to} />
          <Kind type={item.to.type} />
        </div>
      </div>
      <p className="muted">
        {capital(item.reason)}.{" "}
        {item.decidedAt && `${titled(item.status)} by ${item.decidedBy}, ${moment(item.decidedAt)}.`}
      </p>
      {mayWrite && (
        <div className="line wraps">
          {item.status === "OPEN" ? (
            <>
              <button
                type="button"
                className="primary"
                aria-keyshortcuts={isMerge ? "m" : "a"}
                onClick={() => onDecide("accept")}
              >
                {isMerge ? <GitMerge aria-hidden /> : <Check aria-hidden />}
                {isMerge ? "Merge" : "Accept"}
              </button>
              <button type="button" aria-keyshortcuts="r" onClick={() => onDecide("reject")}>
                <X aria-hidden />
                {isMerge ? "Keep apart" : "Reject"}
              </button>
            </>
          ) : (
            <button type="button" onClick={() => onDecide("reopen")}>
              <Undo2 aria-hidden />
              Reopen
            </button>
          )}
        </div>
      )}
      <h2>Evidence</h2>
      {isMerge ? (
        <div className="pair">
          <Profile id={item.from.id} />
          <Profile id={item.to.id} />
        </div>
      ) : (
        <Proofs proofs={item.evidence} />
      )}
    </section>
  );
}
