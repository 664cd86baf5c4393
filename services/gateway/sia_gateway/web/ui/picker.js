// Asks for one of a collection's concepts, or for a new one.

import { Concepts } from "../api/concepts.js";
import { inCollection, run } from "../api/http.js";
import { combobox } from "./combobox.js";
import { ask } from "./dialog.js";
import { h } from "./dom.js";

const SHOWN = 40;

/** Resolves to {iri, label}, or to undefined if the person thinks better of it. */
export async function pickConcept(name, title) {
  // The dialog opens before the concepts arrive, so that no keystroke is taken for a shortcut.
  const loaded = Concepts.of(name);
  const choices = async (text) => choicesFor(await loaded, text);
  const picked = await ask(title, (pick) =>
    combobox({ label: "Concept", placeholder: "Type a concept’s name", choices, pick }),
  );
  return !picked || picked.iri ? picked : createConcept(name, picked.label);
}

export async function createConcept(name, label) {
  const job = await run("POST", inCollection(name, "concepts"), { json: { name: label } });
  return { label, iri: job.result.iri };
}

function choicesFor(concepts, text) {
  const found = concepts.matching(text).slice(0, SHOWN);
  const choices = found.map((node) => {
    const above = concepts.lineage(node).slice(1, 4).reverse();
    return {
      value: node,
      content: [h("strong", node.label), h("small", above.map(({ label }) => label).join(" › "))],
    };
  });
  if (text && found[0]?.label.toLowerCase() !== text.toLowerCase()) {
    choices.push({
      value: { label: text },
      content: [h("strong", `Create “${text}”`), h("small", "A new concept")],
    });
  }
  return choices;
}
