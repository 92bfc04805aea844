import type { TadaDocumentNode } from "gql.tada";
import { Braces } from "lucide-react";
import type { ReactNode } from "react";
import { ENDPOINT, textOf } from "../api/client";

/** After the #, so that the query reaches no server's log. */
export function InGraphiql<R, V>({ query, variables }: { query: TadaDocumentNode<R, V>; variables: NoInfer<V> }) {
  const opening = new URLSearchParams({ query: textOf(query), variables: JSON.stringify(variables, null, 2) });
  return (
    <a className="aside-link" href={`${ENDPOINT}#${opening}`}>
      <Braces aria-hidden />
      Open this query in GraphiQL
    </a>
  );
}

export function Heading({ title, lead, children }: { title: string; lead?: ReactNode; children?: ReactNode }) {
  return (
    <div className="heading">
      <title>{`${title} · Throughline`}</title>
      <div>
        <h1>{title}</h1>
        {lead && <p className="muted">{lead}</p>}
      </div>
      {children}
    </div>
  );
}
