import type { StylesheetJson } from "cytoscape";
import { FAMILIES } from "../parts/things";

export const FONT = 12;

export function styles(within: HTMLElement): StylesheetJson {
  const computed = getComputedStyle(within);
  const colour = (name: string) => computed.getPropertyValue(`--${name}`).trim();
  const label = {
    "font-family": computed.fontFamily,
    "text-outline-color": colour("surface"),
    "text-outline-width": 2.5,
  };
  return [
    {
      selector: "node",
      style: {
        ...label,
        label: "data(label)",
        color: colour("text"),
        "font-size": FONT,
        "text-valign": "bottom",
        "text-margin-y": 4,
        width: 16,
        height: 16,
        "z-index": 2,
        "text-events": "yes",
      },
    },
    ...Object.keys(FAMILIES).map((name) => ({
      selector: `node.${name}`,
      style: { "background-color": colour(name), "border-color": colour(name) },
    })),
    { selector: "node.systems", style: { shape: "round-rectangle" } },
    { selector: "node.ideas", style: { shape: "round-diamond", width: 20, height: 20 } },
    { selector: "node.placeholder", style: { "background-color": colour("surface"), "border-width": 2 } },
    {
      selector: "node.open",
      style: { width: 28, height: 28, "font-weight": "bold", "border-width": 8, "border-opacity": 0.25, "z-index": 2 },
    },
    {
      selector: "node.group",
      style: {
        shape: "round-rectangle",
        width: "data(width)",
        height: 28,
        "background-color": colour("sunken"),
        "border-color": colour("muted"),
        "border-width": 1,
        "border-style": "dashed",
        "text-valign": "center",
        "text-margin-y": 0,
        "text-outline-width": 0,
        "font-weight": "bold",
      },
    },
    {
      selector: "node.box",
      style: {
        shape: "round-rectangle",
        width: "data(width)",
        height: "data(height)",
        "background-color": colour("page"),
        "border-color": colour("line"),
        "border-width": 1.5,
        "z-index": 0,
      },
    },
    {
      selector: "node.seated",
      style: {
        width: 9,
        height: 9,
        "text-halign": "right",
        "text-valign": "center",
        "text-margin-x": 5,
        "text-margin-y": 0,
        "text-outline-color": colour("page"),
        "z-index": 1,
      },
    },
    {
      selector: "edge",
      style: {
        ...label,
        width: 1.25,
        "curve-style": "bezier",
        "line-color": colour("edge"),
        "target-arrow-color": colour("edge"),
        "target-arrow-shape": "triangle",
        "arrow-scale": 0.8,
        color: colour("muted"),
        "font-size": FONT - 1,
        "text-rotation": "autorotate",
        "text-background-color": colour("surface"),
        "text-background-opacity": 1,
        "min-zoomed-font-size": 6,
        "text-events": "yes",
      },
    },
    { selector: "edge.unsure", style: { "line-style": "dashed" } },
    { selector: "edge.labelled, edge.group, edge.near, edge.path", style: { label: "data(label)" } },
    { selector: "edge.group", style: { width: 2.5 } },
    {
      selector: "edge.near, edge.path",
      style: {
        width: 2.5,
        "line-color": colour("accent"),
        "target-arrow-color": colour("accent"),
        color: colour("accent"),
        "z-index": 2,
      },
    },
    { selector: "node.busy", style: { width: 11, height: 11 } },
    { selector: "node.busy.open", style: { width: 16, height: 16, "border-width": 5 } },
    { selector: "edge.busy", style: { "line-opacity": 0.45, "arrow-scale": 0.6 } },
    { selector: "edge.busy.near, edge.busy.path", style: { "line-opacity": 1 } },
    { selector: "node.crowded", style: { label: "", "z-index": 1 } },
    { selector: "node.near", style: { label: "data(whole)", "z-index": 3, "text-outline-width": 5 } },
  ];
}
