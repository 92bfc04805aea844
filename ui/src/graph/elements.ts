import type { ElementDefinition } from "cytoscape";
import type { Fact, Thing } from "../api/fragments";
import { familyOf } from "../parts/things";
import { plain, shortened, verb } from "../words";
import type { Group } from "./reading";

const LABEL = 26;
const SURE = 0.8;

export const remaining = (group: Group) =>
  `${(group.count - group.unfolded).toLocaleString()}${group.exact ? "" : "+"}`;

export function elementsOf(
  things: Thing[],
  facts: Fact[],
  groups: Group[],
  open: string[],
  onPath: Set<string>,
): ElementDefinition[] {
  const classes = (...names: (string | false)[]) => names.filter(Boolean).join(" ");
  return [
    ...things.map(({ id, name, type, placeholder }) => ({
      data: { id, label: shortened(name, LABEL), whole: shortened(name, 90) },
      classes: classes(familyOf(type), placeholder && "placeholder", open.includes(id) && "open"),
    })),
    ...groups.flatMap((group) => {
      const [source, target] = group.direction === "OUT" ? [group.hub, group.id] : [group.id, group.hub];
      return [
        { data: { id: group.id, label: remaining(group), whole: remaining(group) }, classes: "group" },
        { data: { id: `${group.id}.edge`, source, target, label: plain(group.type) }, classes: "group" },
      ];
    }),
    ...facts.map((fact) => ({
      data: { id: fact.id, source: fact.from.id, target: fact.to.id, label: verb(fact) },
      classes: classes(fact.confidence < SURE && "unsure", onPath.has(fact.id) && "path"),
    })),
  ];
}
