import cytoscape, { type Core, type ElementDefinition, type StylesheetJson } from "cytoscape";
import fcose from "cytoscape-fcose";
import { Maximize, Minus, Plus } from "lucide-react";
import { useEffect, useEffectEvent, useRef } from "react";
import { FAMILIES } from "../parts/things";
import { useTheme } from "../theme";

cytoscape.use(fcose);

const PADDING = 48;
const LARGEST_FIT = 1.25;
const FONT = 12;
const BUSY_EDGES = 40; // With more, an edge shows its label only near the pointer.

function styles(within: HTMLElement): StylesheetJson {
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
        width: 58,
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
        "font-size": 10,
        "text-rotation": "autorotate",
        "min-zoomed-font-size": 6,
        "text-events": "yes",
      },
    },
    { selector: "edge.unsure", style: { "line-style": "dashed" } },
    { selector: "edge.labelled, edge.group, edge.near, edge.path", style: { label: "data(label)" } },
    { selector: "edge.group", style: { width: 3 } },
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
    { selector: "node.crowded", style: { label: "" } },
    { selector: "node.near", style: { label: "data(whole)", "z-index": 3 } },
  ];
}

/** Labels keep their size on the screen, and one that would cover a more important one waits for more room. */
function declutter(graph: Core) {
  const [zoom, taken] = [graph.zoom(), [] as { x: number; y: number; half: number }[]];
  const size = FONT / Math.min(zoom, 1);
  const weight = (node: cytoscape.NodeSingular) => (node.hasClass("open") ? 1e6 : 0) + node.degree();
  graph.batch(() => {
    for (const node of graph
      .nodes()
      .toArray()
      .filter((one) => !one.hasClass("group"))
      .sort((a, b) => weight(b) - weight(a))) {
      const { x, y } = node.renderedPosition();
      const half = (node.data("label").length * size * zoom * 0.56) / 2 + 4;
      const crowded = taken.some(
        (other) => Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y) < size * zoom * 1.5,
      );
      if (!crowded) taken.push({ x, y, half });
      node.toggleClass("crowded", crowded).style("font-size", size);
    }
  });
}

function fit(graph: Core) {
  graph.fit(undefined, PADDING);
  if (graph.zoom() > LARGEST_FIT) graph.zoom(LARGEST_FIT).center();
  declutter(graph);
}

interface Props {
  elements: ElementDefinition[];
  description: string;
  onNode: (id: string) => void;
  onEdge: (id: string) => void;
}

export function Canvas({ elements, description, onNode, onEdge }: Props) {
  const container = useRef<HTMLDivElement>(null);
  const core = useRef<Core>(null);
  // Where each node has been, so that one which the slider brings back is where it was.
  const places = useRef(new Map<string, cytoscape.Position>());
  const theme = useTheme();
  const tapped = useEffectEvent((one: cytoscape.Singular) => (one.isNode() ? onNode : onEdge)(one.id()));

  useEffect(() => {
    const graph = cytoscape({
      container: container.current,
      minZoom: 0.15,
      maxZoom: 3,
      autounselectify: true,
      boxSelectionEnabled: false,
    });
    let timer = 0;
    core.current = graph;
    graph.on("tap", "node, edge", (event) => tapped(event.target));
    graph.on("mouseover mouseout", "node, edge", ({ type, target }) => {
      const edges = target.isNode() && target.degree() <= BUSY_EDGES ? target.connectedEdges() : graph.collection();
      target.union(edges).toggleClass("near", type === "mouseover");
      container.current?.classList.toggle("pointing", type === "mouseover");
    });
    graph.on("zoom dragfree", () => {
      clearTimeout(timer);
      timer = setTimeout(declutter, 80, graph);
    });
    return () => {
      clearTimeout(timer);
      graph.destroy();
    };
  }, []);

  useEffect(() => {
    if (theme && container.current) core.current?.style(styles(container.current));
  }, [theme]);

  useEffect(() => {
    const graph = core.current;
    if (!graph) return;
    const known = places.current;
    for (const node of graph.nodes().toArray()) known.set(node.id(), { ...node.position() });
    const before = graph.nodes().length;
    graph.batch(() => {
      graph.elements().remove();
      graph.add(elements.map((one) => ({ ...one, position: known.get(one.data.id ?? "") })));
      graph.edges().toggleClass("labelled", graph.edges().length <= BUSY_EDGES);
    });
    const fresh = graph.nodes().filter((node) => !known.has(node.id()));
    if (fresh.length) {
      const afresh = fresh.length > graph.nodes().length / 2;
      for (const [at, node] of fresh.nodes().toArray().entries()) {
        const anchor = node
          .neighborhood("node")
          .toArray()
          .map((one) => known.get(one.id()))
          .find(Boolean) ?? { x: 0, y: 0 };
        node.position({ x: anchor.x + 90 * Math.cos(at * 2.4), y: anchor.y + 90 * Math.sin(at * 2.4) });
      }
      graph
        .layout({
          name: "fcose",
          quality: afresh ? "default" : "proof",
          randomize: afresh,
          animate: false,
          fit: false,
          idealEdgeLength: () => 130,
          nodeRepulsion: () => 9000,
          nodeSeparation: 120,
        } as cytoscape.LayoutOptions)
        .run();
    }
    if (fresh.length || !before) fit(graph);
    else declutter(graph);
  }, [elements]);

  function zoom(by: number) {
    const graph = core.current;
    graph?.zoom({ level: graph.zoom() * by, renderedPosition: { x: graph.width() / 2, y: graph.height() / 2 } });
  }

  return (
    <div className="stage">
      {/* Cytoscape writes an inline style sheet, which the page's policy forbids, unless something has this id. */}
      <span id="__________cytoscape_stylesheet" hidden />
      <div ref={container} className="canvas" role="img" aria-label={description} />
      <div className="zoom">
        <button type="button" className="icon" aria-label="Zoom in" onClick={() => zoom(1.4)}>
          <Plus aria-hidden />
        </button>
        <button type="button" className="icon" aria-label="Zoom out" onClick={() => zoom(1 / 1.4)}>
          <Minus aria-hidden />
        </button>
        <button
          type="button"
          className="icon"
          aria-label="Fit the graph"
          onClick={() => core.current && fit(core.current)}
        >
          <Maximize aria-hidden />
        </button>
      </div>
    </div>
  );
}
