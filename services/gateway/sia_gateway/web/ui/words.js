// Numbers, dates and verdicts in plain words.

export const number = (value) => value.toLocaleString("en");

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Never rounds a chance up to a certainty, or down to nothing. */
export function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return `${share < 1 ? Math.min(Math.round(share * 100), 99) : 100}%`;
}

export const sentence = (text) => text.replace(/^[a-z]/, (letter) => letter.toUpperCase());

export function moment(iso) {
  const date = new Date(iso);
  const time = iso.includes("T") ? { timeStyle: "short" } : { timeZone: "UTC" };
  return isNaN(date) ? iso : date.toLocaleString(undefined, { dateStyle: "medium", ...time });
}

export const baseName = (file) => file.split("/").at(-1);

/** `hasSize` as "Size". */
export const propertyName = (name) =>
  sentence(
    name
      .replace(/^has(?=\p{Lu})/u, "")
      .replace(/(?<=\p{Ll})\p{Lu}(?=\p{Ll})/gu, (letter) => ` ${letter.toLowerCase()}`),
  );

export const labelOf = (finding) => finding.concept?.label ?? "No concept";

export const VERDICTS = { match: "Match", broader: "Broader", unknown: "Unknown" };

/** The verdict on an image or a region, as a sentence. */
export function verdictText(finding) {
  if (finding.source === "person") {
    return finding.concept
      ? "A person said so, and the machine will not overwrite it."
      : "A person rejected the machine’s answer.";
  }
  const rival = finding.explanation?.rival;
  const lacking = rival?.lacking ? ", which this collection lacks" : "";
  return machineText(finding) + (rival ? ` Perhaps ${rival.label}${lacking}.` : "");
}

function machineText({ verdict, basis, reason, concept, confidence, candidates, keywords }) {
  if (verdict === "match") {
    const evidence = basis === "name" ? "its name alone" : "the nearest examples";
    return `${percent(confidence)} sure, going by ${evidence}.`;
  }
  if (verdict === "unknown" && reason !== "undecided") {
    return keywords?.length
      ? `As a whole it is like none of the concepts. Its regions show: ${keywords.join(", ")}.`
      : "This is like none of the concepts.";
  }
  const [{ label, probability }] = candidates;
  const likeliest = `The likeliest is ${label}, at ${percent(probability)}.`;
  // Version 0.1.0 stored such doubt as the collection's own name.
  const empty = concept?.made_up_root && concept.path.length === 1;
  if (verdict === "unknown" || empty) return `No concept is likely enough. ${likeliest}`;
  const sure = `${percent(confidence)} sure${basis === "name" ? ", going by names alone" : ""}`;
  return `Some kind of ${concept.label} (${sure}), but not sure which. ${likeliest}`;
}

/** Each descriptor's name, and what it looks at. */
export const DESCRIPTORS = {
  vit: ["ViT", "learned features"],
  dino: ["DINOv2", "learned features"],
  siglip: ["SigLIP 2", "learned features"],
  name: ["Name", "how well the concept’s name fits"],
  scd: ["ScalableColor", "colours"],
  csd: ["ColorStructure", "patches of colour"],
  cld: ["ColorLayout", "where the colours lie"],
  ehd: ["EdgeHistogram", "edges"],
  tamura: ["Tamura", "texture"],
  cedd: ["CEDD", "colour and edges"],
  fcth: ["FCTH", "colour and texture"],
};
