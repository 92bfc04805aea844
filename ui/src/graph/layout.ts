// Where nodes stand, and which labels there is room for.

import cytoscape, { type Core, type NodeSingular, type Position } from "cytoscape";
import fcose from "cytoscape-fcose";
import { FONT } from "./styles";

cytoscape.use(fcose);

const PADDING = 36;
const LARGEST_FIT = 1.25;
const WIDEST = 1.5;
const TURN = 2 * Math.PI;
export const FEW_NODES = 50; // With more, a label also gives way to the nodes that it would cover.
const LEADERS = 12; // Those with the most edges are named even then.

/** Labels keep their size on the screen, and one that would cover a more important one waits for more room. */
export function declutter(graph: Core) {
  const [zoom, taken] = [graph.zoom(), [] as { x: number; y: number; half: number }[]];
  const size = FONT / Math.min(zoom, 1);
  const weight = (node: NodeSingular) => node.degree() * (node.hasClass("open") ? 2 : 1);
  const nodes = graph.nodes().not(".group, .box, .seated").nodes().toArray();
  const dots = nodes.length > FEW_NODES ? nodes.map((node) => node.renderedPosition()) : [];
  graph.batch(() => {
    for (const [rank, node] of nodes.sort((a, b) => weight(b) - weight(a)).entries()) {
      const { x, y } = node.renderedPosition();
      const [half, line] = [(node.data("label").length * size * zoom * 0.56) / 2 + 4, size * zoom];
      const below = y + 12 * zoom + line / 2;
      const covers = (dot: Position) => dot.y > y && Math.abs(dot.x - x) < half && Math.abs(dot.y - below) < line * 0.8;
      const crowded =
        taken.some((other) => Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y) < line * 1.3) ||
        (rank >= LEADERS && dots.some(covers));
      if (!crowded) taken.push({ x, y, half });
      node.toggleClass("crowded", crowded).style("font-size", size);
    }
    graph.edges(".group, .labelled").style("font-size", (FONT - 1) / Math.min(Math.max(zoom, 0.6), 1));
  });
}

export function fit(graph: Core) {
  graph.fit(undefined, PADDING);
  if (graph.zoom() > LARGEST_FIT) graph.zoom(LARGEST_FIT).center();
  declutter(graph);
}

/** Puts the members of each box in their places. */
export function seat(graph: Core) {
  graph.nodes(".seated").positions((node) => {
    const [box, seat] = [graph.getElementById(node.data("box")).position(), node.data("seat")];
    return { x: box.x + seat.x, y: box.y + seat.y };
  });
}

/** Lays the longer side of the drawing along the longer side of the view. */
function turn(graph: Core, nodes: cytoscape.NodeCollection) {
  const places = nodes.map((node) => node.position());
  const mean = (of: (place: Position) => number) => places.reduce((sum, one) => sum + of(one), 0) / places.length;
  const [x, y] = [mean((one) => one.x), mean((one) => one.y)];
  const slope = Math.atan2(
    2 * mean((one) => (one.x - x) * (one.y - y)),
    mean((one) => (one.x - x) ** 2 - (one.y - y) ** 2),
  );
  const angle = (graph.width() < graph.height() ? Math.PI / 2 : 0) - slope / 2;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  nodes.positions((node) => {
    const at = node.position();
    return { x: at.x * cos - at.y * sin, y: at.x * sin + at.y * cos };
  });
}

/** Spaces a hub's leaves evenly between its other neighbours, so that no edge hides another. */
function fan(hub: NodeSingular) {
  const centre = hub.position();
  const spokes = hub
    .neighborhood("node")
    .nodes()
    .map((node) => {
      const [x, y] = [node.position().x - centre.x, node.position().y - centre.y];
      return { node, angle: Math.atan2(y, x), length: Math.hypot(x, y) };
    })
    .sort((a, b) => a.angle - b.angle);
  const isLeaf = ({ node }: { node: NodeSingular }) => node.neighborhood("node").length === 1 && !node.hasClass("box");
  const first = Math.max(
    0,
    spokes.findIndex((one) => !isLeaf(one)),
  );
  const ring = [
    ...spokes.slice(first),
    ...spokes.slice(0, first + 1).map((one) => ({ ...one, angle: one.angle + TURN })),
  ];
  const length = Math.max(...spokes.filter(isLeaf).map((one) => one.length));
  const place = (node: NodeSingular, angle: number) =>
    node.position({ x: centre.x + length * Math.cos(angle), y: centre.y + length * Math.sin(angle) });
  let from = 0;
  for (const [to, end] of ring.entries()) {
    if (!to || (isLeaf(end) && to < ring.length - 1)) continue;
    const start = ring[from]?.angle ?? 0;
    for (const [at, { node }] of ring.slice(from + 1, isLeaf(end) ? to + 1 : to).entries()) {
      place(node, start + ((end.angle - start) * (at + 1)) / (to - from));
    }
    from = to;
  }
}

/** Names are wider than they are tall, so a drawing takes the view's spare width. */
function widen(graph: Core, nodes: cytoscape.NodeCollection) {
  const { w, h } = nodes.boundingBox();
  const by = Math.min(Math.max(((graph.width() / graph.height()) * h) / w, 1), WIDEST);
  nodes.positions((node) => ({ x: node.position().x * by, y: node.position().y }));
}

/** Finds places for the nodes that have none, and says whether there were any. */
export function arrange(graph: Core, known: Map<string, Position>) {
  const free = graph.nodes().not(".seated").nodes();
  const fresh = free.filter((node) => !known.has(node.id()) || node.data("grown"));
  if (!fresh.length) return false;
  for (const [at, node] of fresh.nodes().toArray().entries()) {
    const anchor = node
      .neighborhood("node")
      .toArray()
      .map((one) => known.get(one.id()))
      .find(Boolean) ?? { x: 0, y: 0 };
    node.position({ x: anchor.x + 90 * Math.cos(at * 2.4), y: anchor.y + 90 * Math.sin(at * 2.4) });
  }
  const isSmall = free.length <= FEW_NODES;
  const run = (randomize: boolean) =>
    free
      .union(graph.edges())
      .layout({
        name: "fcose",
        quality: isSmall || !randomize ? "proof" : "default",
        randomize,
        animate: false,
        fit: false,
        nodeDimensionsIncludeLabels: isSmall,
        idealEdgeLength: (edge: cytoscape.EdgeSingular) => (edge.connectedNodes(".box").length ? 190 : 120),
        nodeRepulsion: () => 12_000,
        nodeSeparation: 120,
      } as cytoscape.LayoutOptions)
      .run();
  if (fresh.length > free.length / 2) {
    run(true);
    turn(graph, free);
  }
  run(false);
  if (isSmall) for (const hub of free.toArray()) if (hub.degree() > 2) fan(hub);
  widen(graph, free);
  return true;
}
