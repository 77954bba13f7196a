// Uploads a file. A modal dialog stays open meanwhile, so nothing can run without the file.

import { get } from "../api.js";
import { alertBox, ask, button, h, modal, select } from "../dom.js";

const ACCEPTED = ".csv,.tsv,.txt,.xlsx,.parquet";
const MARKS = [
  ["", "as the file shows"],
  [".", "point, as in 1.5"],
  [",", "comma, as in 1,5"],
];

export function uploadButton(onDataset, attributes = {}) {
  const picker = h("input", { type: "file", accept: ACCEPTED, hidden: true });
  picker.addEventListener("change", async () => {
    const [file] = picker.files;
    // Or choosing the same file again, once corrected, would not count as a change.
    picker.value = "";
    const dataset = file && (await upload(file, new FormData()));
    if (dataset) onDataset(dataset);
  });
  return [button("Upload a file…", () => picker.click(), attributes), picker];
}

/** Asks how to read a file that is refused. Gives null if the user gives up. */
async function upload(file, options) {
  try {
    return await sendFile(file, options);
  } catch (error) {
    if (error.name === "AbortError") return null;
    const body = [alertBox(error.message), error.status === 422 && readingOptions(options)];
    const answer = await ask(`${file.name} was not read`, body, "Try again");
    return answer && upload(file, answer);
  }
}

async function sendFile(file, options) {
  const given = [...options].filter(([, value]) => value);
  const query = new URLSearchParams([["name", file.name], ...given]);
  const request = new AbortController();
  const dialog = modal(`Reading ${file.name}…`, h("progress", { "aria-label": "Upload" }));
  dialog.addEventListener("close", () => request.abort());
  try {
    const headers = { "Content-Type": "application/octet-stream" };
    const { signal } = request;
    return await get(`datasets?${query}`, { method: "POST", body: file, headers, signal });
  } finally {
    dialog.close();
  }
}

function readingOptions(options) {
  const labelled = (label, control) => h("label", { class: "field" }, label, control);
  const input = (name, placeholder) => h("input", { name, placeholder, value: options.get(name) });
  return [
    labelled("Decimal mark", select(MARKS, options.get("decimal"), { name: "decimal" })),
    labelled("Header", input("header", "the number of its line, or none")),
    labelled("Time", input("time", "the name of its column, or none")),
    labelled("Sheet", input("sheet", "its name, in a workbook")),
  ];
}
