// One annotation.

import { go, link } from "../address.js";
import { discard } from "../api/feedback.js";
import { get, route } from "../api/http.js";
import { inspector } from "../photo/inspector.js";
import { confirmed } from "../ui/dialog.js";
import { button, h } from "../ui/dom.js";
import { annotationDownloads } from "../ui/download.js";
import { icon } from "../ui/icons.js";
import { heading } from "../ui/parts.js";
import { baseName } from "../ui/words.js";

export async function photo({ collection: { name }, params }) {
  const annotation = await get(route("annotations", params.get("id")));
  const remove = async () => {
    const text = "Its answers, regions and description go with it. Your own file is not touched.";
    if (!(await confirmed("Delete this annotation?", text, "Delete"))) return;
    await discard(annotation);
    go(link("annotate", name), { replace: true });
  };
  return [
    heading(
      baseName(annotation.file),
      null,
      h(
        "a.button",
        { href: link("search", name, { like: annotation.id }) },
        icon("search"),
        "Find similar",
      ),
      annotationDownloads(annotation),
      button("Delete the annotation", remove, { icon: "trash", kind: "icon" }),
    ),
    inspector(annotation),
  ];
}
