// The semantic template: what a person writes about an image, with suggestions and completion.

import { describe, isConflict } from "../api/feedback.js";
import { get, pause, route } from "../api/http.js";
import { combobox } from "../ui/combobox.js";
import { button, fill, h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { later } from "../ui/states.js";
import { sentence } from "../ui/words.js";

const PROMPTS = {
  agents: "Who acts?",
  objects: "What things are there?",
  relations: "How do they stand to each other?",
  time: "When?",
  place: "Where?",
  activity: "What is going on?",
  impressions: "What does it feel like?",
};
const SENSE = { synonyms: "also", is_a: "kind of", causes: "causes", entails: "entails" };
const TYPING_PAUSE = 0.15;

export function template({ id }) {
  const holder = h("div");

  async function load() {
    const { fields, written, suggested, version } = await get(route("annotations", id, "template"));
    const state = h("span", { role: "status" });
    const save = async (name, words) => {
      state.textContent = "";
      written[name] = words;
      await describe({ id, version }, written).catch((error) => {
        if (isConflict(error)) fill(holder, later(load));
        throw error;
      });
      state.textContent = "Saved.";
    };
    const row = (name) =>
      templateField(
        name,
        written[name],
        suggested.filter(({ field }) => field === name),
        save,
      );
    return [
      h("div.template", fields.map(row)),
      h("small", "Dashed words are suggestions: they count once you add them. ", state),
    ];
  }

  return fill(holder, later(load));
}

function templateField(name, words, suggestions, save) {
  const chips = h("div.row");
  const change = (next) => {
    words = [...new Set(next)];
    draw();
    return save(name, words);
  };
  const written = (word) =>
    button([word, icon("cross")], () => change(words.filter((each) => each !== word)), {
      kind: "chip",
      "aria-label": `Remove ${word}`,
    });
  const suggested = ({ text, origin }) =>
    button(text, () => change([...words, text]), {
      kind: "chip.suggested",
      icon: "plus",
      title: `Suggested by the ${origin}`,
      "aria-label": `Add ${text}`,
    });
  const draw = () =>
    fill(
      chips,
      words.map(written),
      suggestions.filter(({ text }) => !words.includes(text)).map(suggested),
    );
  draw();
  const input = combobox({
    label: sentence(name),
    placeholder: PROMPTS[name],
    free: true,
    choices: (prefix, wanted) => completions(name, prefix, wanted),
    pick: (word) => change([...words, word]),
  });
  return [h("span.muted", sentence(name)), h("div", input, chips)];
}

async function completions(field, prefix, wanted) {
  await pause(TYPING_PAUSE);
  if (!wanted() || !prefix || prefix.length > 100) return [];
  return (await get(route("words"), { field, prefix })).map((sense) => {
    const links = Object.entries(SENSE)
      .filter(([kind]) => sense[kind].length)
      .map(([kind, text]) => `${text}: ${sense[kind].join(", ")}`);
    return {
      value: sense.word,
      content: [h("strong", sense.word), h("small", sense.gloss), h("small", links.join(" · "))],
    };
  });
}
