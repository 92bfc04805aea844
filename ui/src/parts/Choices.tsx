import { useId } from "react";

interface Props<T> {
  label: string;
  value: T;
  choices: readonly { value: T; name: string; hint?: string; count?: number }[];
  onChange: (value: T) => void;
}

/** Radio buttons that look like one control. */
export function Choices<T extends string>({ label, value, choices, onChange }: Props<T>) {
  const name = useId();
  return (
    <div className="choices" role="radiogroup" aria-label={label}>
      {choices.map((one) => (
        <label key={one.value} title={one.hint}>
          <input type="radio" name={name} checked={one.value === value} onChange={() => onChange(one.value)} />
          {one.name}
          {one.count !== undefined && <span className="muted">{one.count.toLocaleString()}</span>}
        </label>
      ))}
    </div>
  );
}
