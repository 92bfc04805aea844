import { useCombobox } from "downshift";
import { Search } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { graphql, useApi } from "../api/client";
import { THING, type Thing } from "../api/fragments";
import { Marked } from "./Marked";
import { Kind } from "./things";

const SUGGEST = graphql(
  `
  query Suggest($query: String!) {
    suggest(query: $query, first: 7) { text highlights { start end } entity { ...Thing } }
  }
`,
  [THING],
);

const PAUSE = 120;

interface Props {
  label: string;
  placeholder?: string;
  initial?: string;
  large?: boolean;
  onPick: (thing: Thing) => void;
  /** Without it, Enter picks the first suggestion. */
  onSubmit?: (typed: string) => void;
}

export function TypeAhead({ label, placeholder, initial = "", large, onPick, onSubmit }: Props) {
  const [typed, setTyped] = useState(initial);
  const [settled, setSettled] = useState("");
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => setTyped(initial), [initial]);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(typed === initial ? "" : typed.trim().slice(0, 200)), PAUSE);
    return () => clearTimeout(timer);
  }, [typed, initial]);
  useEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      if (!large || event.key !== "/" || isTyping(event)) return;
      event.preventDefault();
      input.current?.select();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [large]);

  const { data } = useApi(SUGGEST, { query: settled }, { enabled: settled !== "", keep: true });
  const items = (settled && data?.suggest) || [];
  const pick = (thing: Thing) => {
    setTyped(initial);
    onPick(thing);
  };
  const box = useCombobox({
    items,
    inputValue: typed,
    selectedItem: null,
    itemToString: (item) => item?.text ?? "",
    // Leaving the field picks nothing.
    stateReducer: (_, { type, changes }) =>
      type === useCombobox.stateChangeTypes.InputBlur ? { ...changes, selectedItem: null } : changes,
    onSelectedItemChange: ({ selectedItem }) => selectedItem && pick(selectedItem.entity),
  });
  const isShown = box.isOpen && items.length > 0;

  function submit() {
    box.closeMenu();
    if (onSubmit) onSubmit(typed.trim());
    else if (items[0]) pick(items[0].entity);
  }

  return (
    <div className={large ? "type-ahead large" : "type-ahead"}>
      <label {...box.getLabelProps()} htmlFor={box.getLabelProps().htmlFor} className="unseen">
        {label}
      </label>
      <Search aria-hidden />
      <input
        {...box.getInputProps({
          ref: input,
          placeholder: placeholder ?? label,
          enterKeyHint: "search",
          maxLength: 2000,
          "aria-expanded": isShown,
          onChange: (event) => setTyped(event.currentTarget.value),
          onKeyDown: (event) => {
            if (event.key === "Enter" && !event.nativeEvent.isComposing && !(isShown && box.highlightedIndex >= 0))
              submit();
          },
        })}
      />
      {large && (
        <button type="button" className="primary" onClick={submit}>
          Search
        </button>
      )}
      <ul {...box.getMenuProps()} hidden={!isShown}>
        {isShown &&
          items.map((item, index) => (
            <li
              key={item.entity.id}
              {...box.getItemProps({ item, index })}
              className={index === box.highlightedIndex ? "current" : undefined}
            >
              <span className="one-line">
                <Marked text={item.text} spans={item.highlights} />
              </span>
              <Kind type={item.entity.type} />
            </li>
          ))}
      </ul>
    </div>
  );
}

/** Whether a key is meant for something other than the page's own shortcuts. */
export function isTyping(event: KeyboardEvent) {
  const field = "textarea, select, dialog, input:not([type=checkbox], [type=radio])";
  return (
    event.ctrlKey || event.metaKey || event.altKey || (event.target instanceof Element && !!event.target.closest(field))
  );
}
