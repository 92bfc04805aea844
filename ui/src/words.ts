// How values read on the screen.

const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const day = (iso: string) => DAY.format(new Date(iso));
export const moment = (iso: string) => MOMENT.format(new Date(iso));
export const percent = (share: number) => `${Math.round(share * 100)}%`;
export const plain = (name: string) => name.toLowerCase().replaceAll("_", " ");
export const capital = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
export const titled = (name: string) => capital(plain(name));
export const verb = (fact: { type: string; relation?: string | null }) => plain(fact.relation ?? fact.type);

export function plural(noun: string) {
  if (noun === "person") return "people";
  return /[^aeiou]y$/.test(noun) ? `${noun.slice(0, -1)}ies` : `${noun}s`;
}

export const counted = (count: number, noun: string) =>
  `${count.toLocaleString()} ${count === 1 ? noun : plural(noun)}`;

export function shortened(text: string, length: number) {
  const points = Array.from(text);
  return points.length > length
    ? `${points
        .slice(0, length - 1)
        .join("")
        .trimEnd()}…`
    : text;
}

export function period({ since, until }: { since: string | null; until: string | null }) {
  if (since && until) return `${day(since)} to ${day(until)}`;
  return since ? `since ${day(since)}` : until ? `until ${day(until)}` : null;
}

export const DETECTORS = { RULE: "a rule", LLM: "a model", MANUAL: "a person" };
