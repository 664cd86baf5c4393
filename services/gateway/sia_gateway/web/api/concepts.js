// A collection's concepts as a tree. A concept with several parents stands under each of them.

import { get, inCollection } from "./http.js";

const collator = new Intl.Collator(undefined, { numeric: true });

export class Concepts {
  static async of(name) {
    return new Concepts(await get(inCollection(name, "concepts")));
  }

  /** Each node gains its `children`, and `total`: its counts with those of all below it. */
  constructor(nodes) {
    this.root = nodes[0];
    this.all = nodes.toSorted((a, b) => collator.compare(a.label, b.label));
    this.byIri = new Map(nodes.map((node) => [node.iri, node]));
    for (const node of nodes) {
      Object.assign(node, { children: [], total: { examples: 0, annotations: 0 } });
      node.words = fold(`${node.label}\n${node.name}`);
    }
    for (const node of this.all) {
      for (const parent of this.parents(node)) parent.children.push(node);
      for (const { total } of this.lineage(node)) {
        total.examples += node.examples;
        total.annotations += node.annotations;
      }
    }
  }

  label(iri) {
    return this.byIri.get(iri)?.label ?? iri;
  }

  parents(node) {
    return node.parents.flatMap((iri) => this.byIri.get(iri) ?? []);
  }

  /** The node and its ancestors, the nearest first. */
  lineage(node) {
    const found = new Set([node]);
    for (const each of found) for (const parent of this.parents(each)) found.add(parent);
    return [...found];
  }

  /** Those whose label or name holds the text: an exact label first, then those that start so. */
  matching(text) {
    const wanted = fold(text.trim());
    const rank = ({ words }) => words.startsWith(`${wanted}\n`) + words.startsWith(wanted);
    return this.all.filter(({ words }) => words.includes(wanted)).sort((a, b) => rank(b) - rank(a));
  }
}

/** The search for a concept and all below it. */
export const conceptQuery = (name) => `"${name.replace(/["\\]/g, "\\$&")}"`;

const fold = (text) =>
  text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/[-_]/g, " ").toLowerCase();
