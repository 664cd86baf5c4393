// The list of collections, and the one being worked in.

import { get, route } from "./http.js";

class Collections extends EventTarget {
  all = [];

  async load() {
    this.all = await get(route("collections"));
    this.dispatchEvent(new Event("change"));
  }

  find(name) {
    return this.all.find((each) => each.name === name);
  }

  choose(name) {
    if (this.find(name)) localStorage.setItem("collection", name);
  }

  get chosen() {
    return this.find(localStorage.getItem("collection")) ?? this.all[0];
  }
}

export const collections = new Collections();
