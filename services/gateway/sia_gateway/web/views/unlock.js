// Asks for the API key.

import { reload } from "../address.js";
import { apiKey } from "../api/http.js";
import { form, h, submit } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { field, option } from "../ui/parts.js";

export function unlock() {
  const refused = Boolean(apiKey.get());
  apiKey.forget();
  // A header can carry nothing but these characters.
  const key = h("input", {
    type: "password",
    required: true,
    autofocus: true,
    autocomplete: "current-password",
    pattern: "[ -~]+",
  });
  const remember = h("input", { type: "checkbox" });
  const enter = () => {
    apiKey.set(key.value.trim(), remember.checked);
    reload();
  };
  return form(
    ".panel.unlock",
    enter,
    h("span.emblem", icon("key")),
    h("h1", "This SIA needs a key"),
    h(
      "p.muted",
      "Enter its ",
      h("code", "SIA_API_KEY"),
      ", or a key made with ",
      h("code", "sia keys"),
      ".",
    ),
    field("API key", key),
    refused && h("p.fault", { role: "alert" }, "That key is wrong, or has been revoked."),
    option(remember, "Remember it on this device"),
    submit("Continue"),
  );
}
