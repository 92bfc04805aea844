import { useSyncExternalStore } from "react";

const NAME = "throughline.theme";
const system = matchMedia("(prefers-color-scheme: dark)");
const listeners = new Set<() => void>();

const current = () => localStorage.getItem(NAME) ?? (system.matches ? "dark" : "light");

function apply() {
  document.documentElement.dataset.theme = current();
  for (const listener of listeners) listener();
}

system.addEventListener("change", apply);
apply();

/** Choosing what the system has chosen goes back to following it. */
export function switchTheme() {
  const next = current() === "dark" ? "light" : "dark";
  if ((next === "dark") === system.matches) localStorage.removeItem(NAME);
  else localStorage.setItem(NAME, next);
  apply();
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const useTheme = () => useSyncExternalStore(subscribe, current);
