// An upload's progress and results. However many there are, only a page of cards is drawn.

import { uploads } from "../api/upload.js";
import { button, fill, h, set } from "../ui/dom.js";
import { PAGE, card } from "../ui/gallery.js";
import { icon } from "../ui/icons.js";
import { loading } from "../ui/states.js";
import { VERDICTS, baseName, counted, number, sentence } from "../ui/words.js";

const FILTERS = { all: "All", ...VERDICTS, failed: "Failed" };

const kindOf = ({ annotation }) => annotation?.verdict ?? "failed";

export function arrivals(upload, signal, { clear, retry }) {
  const [title, bar, list] = [
    h("h2"),
    h("progress", { "aria-label": "Progress" }),
    h("ul.gallery"),
  ];
  const only = (kind) =>
    upload.results.filter((result) => kind === "all" || kindOf(result) === kind);
  const tabs = Object.entries(FILTERS).map(([kind, label]) =>
    button([label, h("span.count")], () => filterBy(kind), { kind: "tab", value: kind }),
  );
  const stop = button("Stop", () => upload.stop());
  const again = button("Retry the failed", () => retry(only("failed").map(({ photo }) => photo)));
  const dismiss = button("Clear", clear);
  const more = h(
    "div.more",
    button("Show more", () => update((room += PAGE))),
  );
  const waiting = loading(
    "Waiting for the first result. The very first one also downloads a model.",
  );
  const none = h("p.muted", "None of these.");
  let filter, room;

  function filterBy(kind) {
    [filter, room] = [kind, PAGE];
    fill(list);
    update();
  }

  function update() {
    const { results, total, running } = upload;
    title.textContent = running
      ? `${number(results.length)} of ${counted(total, "photo")}`
      : `Finished ${counted(total, "photo")}`;
    set(bar, { max: total || 1, value: results.length, hidden: !running });
    stop.hidden = !running;
    dismiss.hidden = running;
    again.hidden = running || !only("failed").length;
    for (const tab of tabs) {
      tab.ariaPressed = tab.value === filter;
      tab.lastChild.textContent = number(only(tab.value).length);
    }
    const wanted = only(filter);
    list.append(...wanted.slice(list.childElementCount, room).map(resultCard));
    more.hidden = wanted.length <= room;
    waiting.hidden = results.length > 0 || !running;
    none.hidden = wanted.length > 0 || !results.length;
  }

  uploads.addEventListener("change", update, { signal });
  filterBy("all");
  return h(
    "section.stack",
    h("div.row.apart", title, h("div.row", h("div.tabs", tabs), stop, again, dismiss)),
    bar,
    waiting,
    none,
    list,
    more,
  );
}

function resultCard({ photo, annotation, error }) {
  if (annotation) return card(annotation);
  const reason = sentence(error ?? "the annotation has since been deleted");
  return h(
    "li.card.failed",
    { title: photo.path },
    icon("alert"),
    h("strong", baseName(photo.path)),
    h("small", reason),
  );
}
