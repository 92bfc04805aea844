import { useState } from "react";
import { toggled, useAddress } from "../address";
import { useApi } from "../api/client";
import { capital, sourceName, titled } from "../words";
import { FACETS } from "./operations";

export const FACET_NAMES = ["type", "source", "state", "author", "label"] as const;

function said(facet: string, value: string) {
  if (facet === "author" || facet === "label") return value;
  return facet === "source" ? capital(sourceName(value)) : titled(value);
}

interface Props {
  query: string;
  filter: Record<string, string[]>;
  ready: boolean;
}

export function Facets({ query, filter, ready }: Props) {
  const { set } = useAddress();
  const [isOpen, setOpen] = useState(() => matchMedia("(min-width: 56rem)").matches);
  const facets = useApi(FACETS, { query, filter }, { enabled: ready, keep: true }).data?.search.facets;
  const chosen = Object.values(filter).flat().length;
  return (
    <details className="facets" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>Filters{chosen > 0 && ` (${chosen})`}</summary>
      {FACET_NAMES.map((name) => {
        const [on, found] = [filter[name] ?? [], facets?.[name] ?? []];
        const lacking = on.filter((value) => !found.some((one) => one.value === value));
        const values = [...found, ...lacking.map((value) => ({ value, count: 0 }))];
        return (
          values.length > 0 && (
            <fieldset key={name}>
              <legend>{capital(name)}</legend>
              {values.map(({ value, count }) => (
                <label key={value} className="check">
                  <input
                    type="checkbox"
                    checked={on.includes(value)}
                    onChange={() => set({ [name]: toggled(on, value) })}
                  />
                  <span className="one-line" title={value}>
                    {said(name, value)}
                  </span>
                  <span className="muted end">{count.toLocaleString()}</span>
                </label>
              ))}
            </fieldset>
          )
        );
      })}
      {chosen > 0 && (
        <button type="button" onClick={() => set(Object.fromEntries(FACET_NAMES.map((name) => [name, null])))}>
          Clear the filters
        </button>
      )}
    </details>
  );
}
