// Imported Markdown. It becomes elements and never HTML, its own HTML is left out, and nothing in it is fetched.

import Markdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { visitable } from "../address";

const PLUGINS = [remarkGfm];

const PARTS: Components = {
  a: ({ href, children }) =>
    href ? (
      <a href={href} target="_blank" rel="noopener noreferrer">
        {children}
      </a>
    ) : (
      <span>{children}</span>
    ),
  img: ({ alt }) => <span className="muted">[{alt || "image"}]</span>,
  input: ({ checked }) => <span>{checked ? "☑" : "☐"}</span>,
  table: ({ children }) => (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard
    <div className="scrolls" tabIndex={0}>
      <table>{children}</table>
    </div>
  ),
  h1: "h3",
  h2: "h3",
  h3: "h4",
};

export default function Prose({ text }: { text: string }) {
  return (
    <div className="prose">
      <Markdown remarkPlugins={PLUGINS} components={PARTS} urlTransform={visitable} skipHtml>
        {text}
      </Markdown>
    </div>
  );
}
