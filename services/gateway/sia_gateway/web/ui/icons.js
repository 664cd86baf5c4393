// Line icons on a 24-pixel grid.

const circle = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const PATHS = {
  alert: `${circle(12, 12, 9)}M12 7.5v5.5m0 3.4v.1`,
  box: "M4 9V4h5m6 0h5v5m0 6v5h-5m-6 0H4v-5",
  check: "m5 12.5 4.5 4.5L19 7.5",
  code: "m8 7-5 5 5 5m8-10 5 5-5 5",
  cross: "m6.5 6.5 11 11m0-11-11 11",
  download: "M12 4v11m-4.5-4.5L12 15l4.5-4.5M5 19.5h14",
  folder: "M3.5 5.5h6l2 2.5h9v11h-17z",
  key: `${circle(8, 15.5, 4)}M11 12.5l8.5-8.5M16 7.5l3 3`,
  layers: "m12 4 9 4.5-9 4.5-9-4.5zm-9 8.5 9 4.5 9-4.5M3 16.5l9 4.5 9-4.5",
  left: "m14.5 6-6 6 6 6",
  mask: `M4 4.5h16v15H4z${circle(12, 12, 3.5)}`,
  minus: "M5 12h14",
  pencil: "m4 20 1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
  photo: `M3.5 5h17v14h-17zm0 11.5 5-5 5 5 2.5-2.5 4.5 4.5${circle(15.5, 9.5, 1)}`,
  plus: "M5 12h14m-7-7v14",
  pulse: "M3 12h4l3-7 4 14 3-7h4",
  review: `${circle(12, 12, 9)}M8 12.5l3 3 5-6`,
  right: "m9.5 6 6 6-6 6",
  search: `${circle(10.5, 10.5, 6.5)}M15.5 15.5l5 5`,
  theme: `${circle(12, 12, 8.5)}M12 3.5v17m0-13h7m-7 4.5h8.5M12 16.5h7`,
  trash: "M4.5 7h15M9.5 7V4h5v3m-8 0 1 13h9l1-13",
  tree: "M4 3.5h7v5H4zm9 7h7v4h-7zm0 6.5h7v4h-7zM7.5 8.5V19H13m-5.5-6.5H13",
  undo: "M8.5 5 4 9.5 8.5 14M4 9.5h10.5a5 5 0 0 1 0 10H10",
  upload: "M12 15V4M7.5 8.5 12 4l4.5 4.5M5 19.5h14",
};

export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export const icon = (name) =>
  svg(
    "svg",
    { class: "symbol", viewBox: "0 0 24 24", "aria-hidden": true },
    svg("path", { d: PATHS[name] }),
  );
