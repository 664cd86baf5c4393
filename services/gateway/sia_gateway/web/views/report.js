// One collection: how well it has learned, its weights and settings.

import { go, link, reload } from "../address.js";
import { Concepts } from "../api/concepts.js";
import { call, get, getBlob, inCollection, route, run } from "../api/http.js";
import { confirmed } from "../ui/dialog.js";
import { button, form, h, submit } from "../ui/dom.js";
import { downloads } from "../ui/download.js";
import { icon } from "../ui/icons.js";
import {
  descriptorName,
  field,
  figures,
  heading,
  panel,
  plainName,
  share,
  table,
} from "../ui/parts.js";
import { toast } from "../ui/states.js";
import { counted, number, percent } from "../ui/words.js";
import { confusions, doubts, vocabularyNotes } from "./findings.js";

export async function report({ collection }) {
  const { name, profile, revision, examples, annotations, unreviewed } = collection;
  const [{ fit, vocabulary }, concepts] = await Promise.all([
    get(inCollection(name, "fit")),
    Concepts.of(name),
  ]);
  const measured = typeof fit?.accuracy === "number";
  const archive = async () =>
    getBlob(route("jobs", (await run("POST", inCollection(name, "exports"))).id, "file"));
  const override = (folder, id) =>
    refit(collection, { overrides: { ...collection.settings.overrides, [folder]: id } });
  return [
    heading(
      name,
      `The ${profile} profile, revision ${revision}.`,
      h("a.button", { href: link("learn", name) }, icon("plus"), "Add examples"),
      downloads([
        ["Ontology (OWL)", `${name}.owl`, () => getBlob(inCollection(name, "ontology"))],
        ["Whole collection", `${name}.zip`, archive],
      ]),
      h("a.button.primary", { href: link("annotate", name) }, "Annotate photos"),
    ),
    figures(
      [
        "Accuracy",
        measured ? percent(fit.accuracy) : "–",
        measured
          ? `cross-validated on ${counted(fit.held_out, "example")}`
          : "needs two examples of a concept",
      ],
      ["Concepts", number(concepts.all.length), `${number(fit?.concepts ?? 0)} with examples`],
      [
        "Examples",
        number(examples),
        fit?.negatives ? `${number(fit.negatives)} from rejections` : "from folders and reviews",
      ],
      ["Photos", number(annotations), `${number(unreviewed)} to review`],
    ),
    fit && h("div.columns", weights(collection, fit), confusions(name, fit, concepts)),
    fit && doubts(name, fit, concepts),
    vocabulary && vocabularyNotes(vocabulary, override),
    upkeep(collection),
  ];
}

function weights(collection, fit) {
  const { precision, factors } = collection.settings;
  const numeric = (properties) =>
    h("input", { type: "number", required: true, step: "any", ...properties });
  const names = Object.keys({ ...fit.descriptor_accuracy, ...fit.weights });
  const weight = (name) => fit.weights[name] ?? 0;
  const inputs = Object.fromEntries(
    names.map((name) => [
      name,
      numeric({
        min: 0,
        max: 1000,
        value: factors[plainName(name)] ?? 1,
        "aria-label": `Factor of ${plainName(name)}`,
      }),
    ]),
  );
  const aim = numeric({ min: 1, max: 99.9, value: +(precision * 100).toFixed(3) });
  const alone = (name) =>
    name in fit.descriptor_accuracy ? percent(fit.descriptor_accuracy[name]) : "–";
  const rows = names
    .sort((a, b) => weight(b) - weight(a))
    .map((name) => [descriptorName(name), share(weight(name)), alone(name), inputs[name]]);
  const save = () => {
    const chosen = Object.fromEntries(
      names.map((name) => [plainName(name), inputs[name].valueAsNumber]),
    );
    return refit(collection, {
      precision: aim.valueAsNumber / 100,
      factors: { ...factors, ...chosen },
    });
  };
  return form(
    ".panel",
    save,
    h("h2", "Descriptor weights"),
    table("Descriptor weights", ["Descriptor", "Weight", "Accuracy alone", "Factor"], rows),
    h("small", "A factor above 1 strengthens a descriptor, and 0 silences it."),
    h(
      "div.row.apart",
      field("Answers that should be right, %", aim),
      submit("Save and learn again"),
    ),
  );
}

async function refit({ name, settings }, changes) {
  await call("PUT", inCollection(name), { json: { ...settings, ...changes } });
  await run("POST", inCollection(name, "fit"));
  toast(`${name} has learned again`);
  reload();
}

function upkeep({ name, examples, annotations }) {
  const refresh = async () => {
    await run("POST", inCollection(name, "refresh"));
    toast("Every answer is up to date");
  };
  const drop = async () => {
    const text = `Its ${counted(examples, "example")} and ${counted(annotations, "annotation")} go with it. This cannot be undone.`;
    if (!(await confirmed(`Delete ${name}?`, text, "Delete"))) return;
    await run("DELETE", inCollection(name));
    go(link("collections"), { replace: true });
  };
  const chore = (text, action) => h("div.row.apart", h("p.muted", text), action);
  return panel(
    "Upkeep",
    chore(
      "Older answers follow what has been learned, in the background. This does it now. What people said stays.",
      button("Annotate again", refresh, { disabled: !annotations }),
    ),
    chore(
      "Delete the collection, with its examples and annotations.",
      button("Delete collection", drop, { kind: "danger" }),
    ),
  );
}
