// What the file says of itself.

import { facts } from "../ui/parts.js";
import { moment, number } from "../ui/words.js";

export function fileFacts({ file, metadata, created, keywords, revision, id }) {
  return facts([
    ["File", file],
    ["Image", `${metadata.format}, ${number(metadata.width)} × ${number(metadata.height)}`],
    ["Page", metadata.pages > 1 && `${metadata.page} of ${metadata.pages}`],
    ["Taken", metadata.date && moment(metadata.date.slice(0, 19))],
    ["Photographer", metadata.photographer],
    ["Camera", metadata.camera],
    ["Position", metadata.gps?.map((degrees) => degrees.toFixed(5)).join(", ")],
    ["Keywords", keywords.join(", ")],
    ["Annotated", `${moment(created)}, under revision ${revision}`],
    ["Id", id],
  ]);
}
