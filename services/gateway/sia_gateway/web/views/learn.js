// Makes a collection, or adds to one, from a folder a concept and perhaps a vocabulary.

import { go, link } from "../address.js";
import { collections } from "../api/collections.js";
import { photosAmong } from "../api/files.js";
import { Problem, call, get, inCollection, pause, route, run } from "../api/http.js";
import { Upload, uploads } from "../api/upload.js";
import { button, fill, form, h, set, submit } from "../ui/dom.js";
import { chooser, dropzone, onDrop } from "../ui/drop.js";
import { facts, field, heading, option, panel } from "../ui/parts.js";
import { loading, toast } from "../ui/states.js";
import { counted, number, sentence } from "../ui/words.js";

const PROFILES = {
  balanced:
    "Knows concepts by their names too, and takes a second look at doubtful photos. Right for most uses.",
  accurate: "Every network looks at every photo: the fewest mistakes, but slower.",
  fast: "One small network, and examples alone. The quickest to download and to answer.",
  classic: "Colour and texture only. Downloads no model.",
};
const VOCABULARY = /\.(owl|owx|rdf|xml|ttl|nt|jsonld|json|csv|tsv|txt|xlsx|xlsm|xls|ods|zip)$/i;
const COLUMNS_HINT = "Which heading plays which part, one on a line.";
const LISTED = 24;
const FOLDER_HINT =
  "One folder inside it for each concept, with about six photos. Nested folders make a hierarchy.";

export const NAME_HINT = "Letters, digits, spaces, dots, hyphens and underscores.";

export const nameInput = (value = "") =>
  h("input", {
    type: "text",
    value,
    required: true,
    pattern: String.raw`[\p{L}\p{N}_][\p{L}\p{N}_. \-]{0,63}`,
  });

/** Without a collection, it makes one. */
export async function learn({ collection, signal }) {
  const name = nameInput(collection?.name);
  const wordnet = h("input", { type: "checkbox", checked: collection?.settings.wordnet });
  const [found, vocabularyName, progress] = [h("div.stack"), h("span.row"), h("div.stack")];
  const columns = h("textarea", { rows: 2, placeholder: "concept=species" });
  const columnsField = h("div", { hidden: true }, field("Columns", columns, COLUMNS_HINT));
  const longWork = h("p.muted", { role: "status" });
  const refusal = h("p.fault", { role: "alert" });
  let [photos, vocabulary] = [[], null];

  async function takeFolder(files) {
    if (files.length === 1 && VOCABULARY.test(files[0].path)) return takeVocabulary(files);
    const { top, examples } = examplesAmong(await photosAmong(files));
    photos = examples;
    name.value ||= top;
    fill(found, contents(photos, files.length - photos.length));
  }

  function takeVocabulary([{ file }]) {
    vocabulary = file;
    const forget = () => {
      vocabulary = null;
      fill(vocabularyName);
    };
    fill(
      vocabularyName,
      file.name,
      button("Do without it", forget, { icon: "cross", kind: "icon" }),
    );
  }

  async function start() {
    const taken = !collection && collections.find(name.value);
    if (taken?.examples || taken?.revision)
      throw new Problem(`there is already a collection called ${name.value}`);
    if (!photos.length && !vocabulary)
      throw new Problem("choose a folder of examples, or a vocabulary");
    const settings = {
      ...collection?.settings,
      wordnet: wordnet.checked,
      columns: { ...collection?.settings.columns, ...choicesIn(columns.value) },
    };
    const plan = {
      name: name.value,
      isNew: !collection && !taken,
      profile: page.elements.profile?.value,
      settings,
      columnsBefore: collection?.settings.columns,
      photos,
      vocabulary,
    };
    page.hidden = true;
    const taught = teach(plan, progress, signal);
    followLongWork(plan.name, longWork, taught);
    const failed = await taught;
    toast(`${plan.name} is ready`);
    if (signal.aborted) return collections.load();
    if (!failed.length) return go(link("report", plan.name));
    fill(progress, leftOut(plan.name, failed));
  }

  function refuse(error) {
    if (signal.aborted || !(error instanceof Problem)) throw error;
    fill(progress);
    page.hidden = false;
    // The command line's option is a field here, shown once a table needs it.
    columnsField.hidden &&= !error.message.includes("--column ");
    refusal.textContent = sentence(error.message.replaceAll("--column ", "Columns: "));
    refusal.scrollIntoView({ block: "center" });
  }

  const folderChooser = chooser("Choose a folder", takeFolder, {
    icon: "folder",
    input: { webkitdirectory: true },
  });
  const page = form(
    ".stack",
    () => start().catch(refuse),
    h(
      "div.columns",
      panel("Examples", dropzone("Drop a folder", FOLDER_HINT, folderChooser), found),
      h(
        "div.stack",
        !collection && panel(null, field("Name", name, NAME_HINT), profiles()),
        panel(
          ["Vocabulary ", h("small", "optional")],
          h(
            "p.muted",
            "OWL, SKOS, a spreadsheet, a checklist of taxa, or a list of names or paths. " +
              "Folders find their concept by its name.",
          ),
          h(
            "div.row",
            chooser("Choose a vocabulary", takeVocabulary, { icon: "tree" }),
            vocabularyName,
          ),
          columnsField,
          option(
            wordnet,
            "Look the folders’ names up in WordNet",
            "For a hierarchy and definitions without a vocabulary.",
          ),
        ),
      ),
    ),
    h("div.row.end", refusal, submit("Learn")),
  );
  onDrop(signal, takeFolder);
  return [
    heading(
      collection ? `Add to ${collection.name}` : "New collection",
      "SIA learns from the examples at once, with no training run.",
    ),
    page,
    progress,
    longWork,
  ];
}

/** Headings by role, from lines such as `concept='common name'`. */
function choicesIn(text) {
  const found = text.matchAll(/^\s*([\w-]+) *= *(['"]?)(.*?)\2 *$/gm);
  return Object.fromEntries([...found].map(([, role, , heading]) => [role.toLowerCase(), heading]));
}

function profiles() {
  const radio = (value) =>
    h("input", { type: "radio", name: "profile", value, checked: value === "balanced" });
  const options = Object.entries(PROFILES).map(([value, hint]) =>
    option(radio(value), sentence(value), hint),
  );
  return h("fieldset", h("legend", "Profile"), options);
}

/** One dropped folder that holds others is the collection itself, and names no concept. */
function examplesAmong(photos) {
  const parts = photos.map(({ path }) => path.split("/"));
  const wrapped =
    parts.every(([first]) => first === parts[0][0]) && parts.some(({ length }) => length > 2);
  const examples = photos.map(({ file }, place) => ({
    file,
    path: parts[place].slice(wrapped ? 1 : 0).join("/"),
  }));
  return {
    top: wrapped ? parts[0][0] : "",
    examples: examples.filter(({ path }) => path.includes("/")),
  };
}

function contents(photos, others) {
  if (!photos.length)
    return h("p", { role: "alert" }, "No photo there is in a folder that could name its concept.");
  const folders = [...Map.groupBy(photos, ({ path }) => path.slice(0, path.lastIndexOf("/")))];
  const chip = ([folder, inside]) =>
    h("span.button.chip", { title: folder }, folder.split("/").at(-1), h("small", inside.length));
  return [
    h(
      "p",
      { role: "status" },
      h("strong", `${counted(photos.length, "photo")} of ${counted(folders.length, "concept")}`),
      others > 0 && `; ${counted(others, "other file")} passed over`,
    ),
    h(
      "div.row",
      folders.slice(0, LISTED).map(chip),
      folders.length > LISTED && h("small", `and ${number(folders.length - LISTED)} more`),
    ),
  ];
}

/** Resolves to the results of the photos that could not be used. */
async function teach(plan, progress, signal) {
  const { name, isNew, profile, settings, columnsBefore, photos, vocabulary } = plan;
  const upload = new Upload(`Learning ${name}`, inCollection(name, "examples"));
  const bar = h("progress", { "aria-label": "Examples described" });
  const step = (text, ...more) => fill(progress, panel(null, loading(text), more));
  const { revision, examples } = await call("PUT", inCollection(name), {
    params: { profile },
    json: settings,
  });
  if (vocabulary) {
    step("Reading the vocabulary");
    await run("PUT", inCollection(name, "ontology"), { body: vocabulary }).catch(async (error) => {
      // A refused vocabulary leaves no empty collection behind, if the key may delete one.
      if (isNew && !revision && !examples)
        await Promise.allSettled([run("DELETE", inCollection(name))]);
      // The vocabulary that stays must go on being read as it was.
      else if (columnsBefore) {
        const json = { ...settings, columns: columnsBefore };
        await Promise.allSettled([call("PUT", inCollection(name), { json })]);
      }
      if (error instanceof Problem) error.message = `in ${vocabulary.name}, ${error.message}`;
      throw error;
    });
  }
  if (!photos.length) return [];
  step(`Describing ${counted(photos.length, "example")}`, bar);
  uploads.addEventListener(
    "change",
    () => set(bar, { max: photos.length, value: upload.results.length }),
    { signal },
  );
  await upload.add(photos, { profile });
  step("Weighing the descriptors");
  await run("POST", inCollection(name, "fit"), { params: { profile } });
  return upload.results.filter(({ error }) => error);
}

/** Says how far downloads and the encoding of names have come, until `work` has ended. */
async function followLongWork(name, element, work) {
  const ended = Promise.allSettled([work]);
  const line = ({ doing, done, total, unit }) =>
    `${doing}: ${number(done)} of ${number(total)} ${unit}.`;
  while (!(await Promise.race([ended, pause(1)]))) {
    const underWay = await get(route("progress")).catch(() => []);
    const ours = underWay.filter(({ collection }) => !collection || collection === name);
    element.textContent = ours.map(line).join(" ");
  }
  element.textContent = "";
}

function leftOut(name, failed) {
  return panel(
    `Learned, but without ${counted(failed.length, "photo")}`,
    facts(failed.map(({ photo, error }) => [photo.path, sentence(error)])),
    h("div.row", h("a.button.primary", { href: link("report", name) }, "See what was learned")),
  );
}
