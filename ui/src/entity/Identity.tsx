// Merging a duplicate into this entity, and undoing that.

import { useState } from "react";
import { graphql, useWrite } from "../api/client";
import type { Thing } from "../api/fragments";
import { useStatus } from "../api/status";
import { Failure } from "../parts/states";
import { TypeAhead } from "../parts/TypeAhead";
import { sourceName } from "../words";

const MERGE = graphql(`
  mutation Merge($duplicate: ID!, $into: ID!) { mergeEntities(input: { duplicate: $duplicate, into: $into }) { entity { id } } }
`);
const UNMERGE = graphql(`
  mutation Unmerge($id: ID!) { unmergeEntity(input: { id: $id }) { entity { id } } }
`);

interface Props {
  id: string;
  name: string;
  merged: { id: string; name: string; source: string; placeholder: boolean }[];
}

export function Identity({ id, name, merged }: Props) {
  const { mayWrite } = useStatus();
  const [duplicate, setDuplicate] = useState<Thing>();
  const [merge, unmerge] = [useWrite(MERGE), useWrite(UNMERGE)];
  const error = merge.error ?? unmerge.error;
  return (
    <>
      <ul className="rows">
        {merged
          .filter((one) => !one.placeholder)
          .map((one) => (
            <li key={one.id} className="line small">
              <span>
                Merged with {one.name} <span className="muted">from {sourceName(one.source)}</span>
              </span>
              {mayWrite && (
                <button type="button" className="end" onClick={() => unmerge.mutate({ id: one.id })}>
                  Separate
                </button>
              )}
            </li>
          ))}
      </ul>
      {mayWrite && (
        <details className="group small">
          <summary>Merge a duplicate into it</summary>
          {duplicate ? (
            <div className="line wraps">
              Merge {duplicate.name} into {name}?
              <button
                type="button"
                className="primary"
                onClick={() =>
                  merge.mutate({ duplicate: duplicate.id, into: id }, { onSettled: () => setDuplicate(undefined) })
                }
              >
                Merge
              </button>
              <button type="button" onClick={() => setDuplicate(undefined)}>
                Cancel
              </button>
            </div>
          ) : (
            <TypeAhead label="Find the duplicate" onPick={setDuplicate} />
          )}
        </details>
      )}
      {error && <Failure error={error} />}
    </>
  );
}
