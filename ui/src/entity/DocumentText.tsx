import { lazy, Suspense, useMemo, useState } from "react";
import { Link } from "wouter";
import { entityAddress, useAddress } from "../address";
import { graphql, useApi } from "../api/client";
import { Loaded, Loading, Notice } from "../parts/states";
import { day, titleLength } from "../words";

const Prose = lazy(() => import("../parts/Prose"));

const TEXT = graphql(`
  query Text($id: ID!, $version: ID!, $cited: Boolean!) {
    document(id: $id) @skip(if: $cited) { text }
    documentVersion(id: $version) @include(if: $cited) { text number supersededAt }
  }
`);

const FOLDED = 2500; // Characters that are shown at first.
const LONGEST_MARKDOWN = 200_000; // A longer text would hold up the page, and is shown as it is.

function Cited({ text, from, to }: { text: string; from: number; to: number }) {
  const points = useMemo(() => Array.from(text), [text]);
  return (
    <div className="verbatim">
      {points.slice(0, from).join("")}
      <mark ref={intoView}>{points.slice(from, to).join("")}</mark>
      {points.slice(to).join("")}
    </div>
  );
}

const intoView = (mark: HTMLElement | null) => void mark?.scrollIntoView({ block: "center" });

function Body({ text: whole, title, isCode }: { text: string; title: string; isCode: boolean }) {
  const text = useMemo(() => Array.from(whole).slice(titleLength(whole, title)).join(""), [whole, title]);
  const [isWhole, setWhole] = useState(text.length < FOLDED * 1.5);
  const gap = text.indexOf("\n\n", FOLDED * 0.6);
  const shown = isWhole ? text : text.slice(0, gap < 0 ? FOLDED : Math.min(gap, FOLDED * 1.5));
  if (!text.trim()) return <p className="muted">It has no text.</p>;
  return (
    <Suspense fallback={<Loading />}>
      {isCode || shown.length > LONGEST_MARKDOWN ? <div className="verbatim">{shown}</div> : <Prose text={shown} />}
      {!isWhole && (
        <button type="button" className="more" onClick={() => setWhole(true)}>
          Read all of it
        </button>
      )}
    </Suspense>
  );
}

export function DocumentText({ id, title, isCode }: { id: string; title: string; isCode: boolean }) {
  const { get } = useAddress();
  const [version, from, to] = [get("version"), Number(get("from")), Number(get("to"))];
  return (
    <section className="card" aria-label="Text">
      <Loaded from={useApi(TEXT, { id, version: version ?? "", cited: version !== null })}>
        {({ document, documentVersion: cited }) => (
          <>
            {version && (
              <Notice>
                {!cited
                  ? "That version is no longer there."
                  : `Version ${cited.number}, ${cited.supersededAt ? `replaced on ${day(cited.supersededAt)}` : "as it was written"}.`}{" "}
                <Link href={entityAddress(id)}>Read the current text</Link>
              </Notice>
            )}
            {cited && from < to ? (
              <Cited text={cited.text} from={from} to={to} />
            ) : (
              <Body key={version} text={(cited ?? document)?.text ?? ""} title={title} isCode={isCode} />
            )}
          </>
        )}
      </Loaded>
    </section>
  );
}
