import { useState } from "react";
import { Ways } from "../parts/things";
import type { Result } from "./operations";

const FEW = 4;
const TITLES = {
  OWNERSHIP: "Ownership",
  DEPENDENCY: "Dependencies",
  ALIGNMENT: "Alignment",
  GENERAL: "From the graph",
};

export function DirectAnswer({ result: { answers, intent } }: { result: Result }) {
  const [isWhole, setWhole] = useState(answers.length <= FEW + 1);
  return (
    <section className="card answer" aria-label="Direct answer">
      <h2>
        Direct answer <span className="muted">· {TITLES[intent]}</span>
      </h2>
      <Ways ways={isWhole ? answers : answers.slice(0, FEW)} />
      {!isWhole && (
        <button type="button" className="more" onClick={() => setWhole(true)}>
          Show all {answers.length}
        </button>
      )}
    </section>
  );
}
