import { Fragment, useState } from "react";
import { ThingLink, Ways } from "../parts/things";
import type { Result } from "./operations";

const FEW = 4;

type Answer = NonNullable<Result["directAnswer"]>;

function verdict({ holds, totalCount, complete }: Answer) {
  if (holds !== null) return holds ? "Yes" : "No";
  if (totalCount === 0) return "None found";
  return `${complete ? "" : "At least "}${totalCount.toLocaleString()}`;
}

function Named({ label, things }: { label: string; things: Answer["alternatives"] }) {
  if (things.length === 0) return null;
  return (
    <p className="small">
      {label}:{" "}
      {things.map((thing, place) => (
        <Fragment key={thing.id}>
          {place > 0 && ", "}
          <ThingLink thing={thing} />
        </Fragment>
      ))}
    </p>
  );
}

export function DirectAnswer({ result: { answers, directAnswer } }: { result: Result }) {
  const [isWhole, setWhole] = useState(answers.length <= FEW + 1);
  if (!directAnswer) return null;
  return (
    <section className="card answer" aria-label="Direct answer">
      <h2>
        {directAnswer.reading} <span className="muted">· {verdict(directAnswer)}</span>
      </h2>
      <Ways ways={isWhole ? answers : answers.slice(0, FEW)} />
      {!isWhole && (
        <button type="button" className="more" onClick={() => setWhole(true)}>
          {answers.length < directAnswer.totalCount ? "Show the first" : "Show all"} {answers.length}
        </button>
      )}
      <Named label="Owners to tell" things={directAnswer.ownersToTell} />
      <Named label="You may also mean" things={directAnswer.alternatives} />
    </section>
  );
}
