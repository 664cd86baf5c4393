// The photo, with boxes laid over it in the pixels of the full-size image.

import { h, set } from "../ui/dom.js";
import { large } from "../ui/preview.js";

export function stage(annotation, ...layers) {
  const { width, height } = annotation.metadata;
  return h(
    "div.mount",
    h("div.stage", { "--width": width, "--height": height }, large(annotation), layers),
  );
}

export const place = (element, [x, y, width, height]) =>
  set(element, { "--x": x, "--y": y, "--w": width, "--h": height });
