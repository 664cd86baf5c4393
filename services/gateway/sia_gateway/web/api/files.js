// Finds the photos among dropped or chosen files, by the command line's rules (sia/files.py).

import { Problem } from "./http.js";

const LITTER = whole(
  /\..*|__MACOSX|Icon\r|Network Trash Folder|Temporary Items|lost\+found/,
  /(eh)?Thumbs\.db|desktop\.ini|\$RECYCLE\.BIN|RECYCLER|System Volume Information/,
  /@eaDir|@Recycle|@Recently-Snapshot|@__thumb|#recycle|#snapshot/,
  /.*\.(thm|lrdata|part|crdownload|ovr|msk)/,
);
// The last three rows are pictures that SIA cannot read. They are kept, to be refused by name.
const SUFFIX = whole(
  /.*\.(jpe?g|jfif|mpo|png|hei[cf]|hif|avif|webp|gif|tiff?|jp2|j2k|bmp|jxl|ps[db])/,
  /.*\.(3fr|ar[wq]|cr[23w]|dcr|dng|erf|fff|iiq|k25|kdc|mef|mos|mrw|nef|nrw|or[fi]|pef|raf)/,
  /.*\.(rw[2l]|sr[2fw])/,
  /.*\.(pdf|ai|e?ps|svgz?|[ew]mf|cdr|djvu?|xcf|kra|ora|afphoto|psp(image)?|exr|jxr|wdp|tga)/,
  /.*\.(dds|pcx|qoi|p[bfgnp]m|ico|icns|bpg|pict|pcd|sgi|dpx|cin|raw|gpr|x3f|dcm|fits|ecw)/,
  /.*\.(sid|czi|nd2)/,
);
const DOCUMENTS = { PDF: /^%PDF/, PostScript: /^%!PS/ };
const SIGNATURES = [
  ...Object.values(DOCUMENTS),
  /^(\xff\xd8\xff|\x89PNG|GIF8[79]a|RIFF....WEBP|BM.{12}[\x0c-\x7c]\0\0\0|II[*+]\0|MM\0[*+])/s,
  /^(\0\0\0\x0c(jP {2}|JXL )|\xff\x4f\xff\x51|\xff\x0a|8BPS|<svg|#\?(RADIANCE|RGBE))/s,
  /^....ftyp(hei[cxms]|hev[cxms]|m[is]f1|avi[fs]|crx )/s,
  /^(II....HEAPCCDR|FUJIFILM|IIR[OS]|MMOR|IIU\0|\0MRM)/s,
];

/** Every file of a drop, with its path from the dropped folder on. Call it during the event. */
export async function filesDropped({ items }) {
  const found = [...items]
    .filter(({ kind }) => kind === "file")
    .map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory ? filesUnder(entry) : filesChosen([item.getAsFile()]);
    });
  return (await Promise.all(found)).flat();
}

export const filesChosen = (files) =>
  [...files].map((file) => ({ file, path: file.webkitRelativePath || file.name }));

/** The photos in order of path, without hidden and system files, sidecars and documents. */
export async function photosAmong(files) {
  const wanted = await Promise.all(files.map(isPhoto));
  return files.filter((_, place) => wanted[place]).sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** Why a file is not to be sent, or null. A document among the photos is never uploaded. */
export async function faultOf(file) {
  const start = await startOf(file);
  if (start === null) return "the file cannot be read";
  const [kind] = Object.entries(DOCUMENTS).find(([, signature]) => signature.test(start)) ?? [];
  return kind ? `${kind} files are not supported. Export it as JPEG, PNG or TIFF.` : null;
}

/** A file's first bytes, or null if it cannot be read. */
async function startOf(file) {
  // A file that has vanished claims to be empty, and an empty slice of it reads without fault.
  const bytes = await (file.size ? file.slice(0, 18) : file).arrayBuffer().catch(() => null);
  return bytes && String.fromCharCode(...new Uint8Array(bytes));
}

async function filesUnder(entry) {
  const unreadable = () => new Problem(`cannot read ${entry.fullPath.slice(1)}`);
  const read = (source, method) =>
    new Promise((resolve, reject) => source[method](resolve, () => reject(unreadable())));
  if (entry.isFile) return [{ file: await read(entry, "file"), path: entry.fullPath.slice(1) }];
  const [reader, found] = [entry.createReader(), []];
  for (let page; (page = await read(reader, "readEntries")).length;) {
    found.push(...(await Promise.all(page.map(filesUnder))));
  }
  return found.flat();
}

async function isPhoto({ file, path }) {
  if (path.split("/").some((name) => LITTER.test(name))) return false;
  if (SUFFIX.test(path)) return true;
  const start = await startOf(file);
  if (start === null) return true; // so that it fails alone, with its cause
  return SIGNATURES.some((each) => each.test(start));
}

function whole(...patterns) {
  return new RegExp(`^(${patterns.map(({ source }) => source).join("|")})$`, "is");
}
