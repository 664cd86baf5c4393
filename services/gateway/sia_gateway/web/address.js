// Addresses have the form #/VIEW/COLLECTION?PARAMETERS.

export function current() {
  const [, path, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/);
  const [view, name = ""] = path.split("/");
  return { view: view || "annotate", name: decoded(name), params: new URLSearchParams(query) };
}

export function link(view, name, params = {}) {
  return `#/${view}${name ? `/${encodeURIComponent(name)}` : ""}${query(params)}`;
}

export const photoLink = ({ collection, id }) => link("photo", collection, { id });

export const conceptLink = (name, iri) => link("knowledge", name, { concept: iri });

/** Shows a view, afresh if it is the present one. */
export function go(address, { replace = false } = {}) {
  if (replace || address === location.hash) history.replaceState(null, "", address);
  else history.pushState(null, "", address);
  reload();
}

export const reload = () => void dispatchEvent(new HashChangeEvent("hashchange"));

/** Keeps the address in step with a change that the view has already shown. */
export function note(params) {
  const { view, name, params: old } = current();
  history.replaceState(null, "", link(view, name, { ...Object.fromEntries(old), ...params }));
}

/** `?a=1&b=2&b=3` for {a: 1, b: [2, 3]}, without the empty values. */
export function query(params) {
  const pairs = (params instanceof URLSearchParams ? [...params] : Object.entries(params))
    .flatMap(([name, values]) => [values].flat().map((value) => [name, value]))
    .filter(([, value]) => (value ?? "") !== "");
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
