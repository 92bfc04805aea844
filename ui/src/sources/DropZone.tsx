import { useMutation } from "@tanstack/react-query";
import { Upload } from "lucide-react";
import { useRef, useState } from "react";
import { queries } from "../api/client";
import { Failure } from "../parts/states";
import { type Chosen, chosen, dropped, send } from "./sending";

export function DropZone({ onSent }: { onSent?: () => void }) {
  const [isOver, setOver] = useState(false);
  const [includePrivate, setIncludePrivate] = useState(false);
  const [share, setShare] = useState(0);
  const input = useRef<HTMLInputElement>(null);
  const upload = useMutation({
    mutationFn: async (files: Chosen[] | Promise<Chosen[]>) => send(await files, includePrivate, setShare),
    onMutate: () => setShare(0),
    onSuccess: () => {
      onSent?.();
      queries.invalidateQueries();
    },
  });

  function choose(folder: boolean) {
    if (!input.current) return;
    input.current.webkitdirectory = folder;
    input.current.click();
  }

  return (
    <section
      className={isOver ? "drop over" : "drop"}
      aria-label="Import an export"
      onDragOver={(event) => {
        event.preventDefault();
        setOver(true);
      }}
      onDragLeave={() => setOver(false)}
      onDrop={(event) => {
        event.preventDefault();
        setOver(false);
        upload.mutate(dropped(event.dataTransfer));
      }}
    >
      <Upload aria-hidden />
      <h2>Drop in an export</h2>
      <p className="muted">
        Notion, Slack, Linear, GitHub or Discord; a Backstage catalog; Markdown, JSON Lines or graph.tsv. As a file, a
        folder or a zip. It replaces the last upload of the same name.
      </p>
      <input
        ref={input}
        type="file"
        multiple
        hidden
        onChange={(event) => {
          upload.mutate(chosen(event.target.files));
          event.target.value = "";
        }}
      />
      {upload.isPending ? (
        <progress value={share || undefined} aria-label="Uploading" />
      ) : (
        <div className="line">
          <button type="button" className="primary" onClick={() => choose(false)}>
            Choose files
          </button>
          <button type="button" onClick={() => choose(true)}>
            Choose a folder
          </button>
        </div>
      )}
      <label className="check small">
        <input type="checkbox" checked={includePrivate} onChange={() => setIncludePrivate(!includePrivate)} />
        Include private channels, for their members only
      </label>
      {upload.error && <Failure error={upload.error} />}
    </section>
  );
}
