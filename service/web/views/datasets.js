import { get, send } from "../api.js";
import { nameOfDataset, preview } from "../data/preview.js";
import { uploadButton } from "../data/upload.js";
import { ask, button, fill, h, heading, toast } from "../dom.js";
import { questions } from "../editor/starts.js";
import { pageLinks, pageQuery } from "../paging.js";
import { moment } from "../timing.js";

const EMPTY = "No datasets yet. Upload measurements or a log as CSV, xlsx or Parquet.";

export async function datasetsView(root, { query, signal }) {
  const uses = (await questions(signal)).filter(({ use }) => use);
  const list = h("div", { class: "stack" });

  /** `shown` is the id of the dataset to unfold, or else the newest is. */
  async function refresh(shown) {
    const page = await get(`datasets?${pageQuery(query)}`, { signal });
    const isOpen = ({ id }) => id === (shown ?? page.items[0].id);
    fill(
      list,
      page.items.map((dataset) => card(dataset, isOpen(dataset), uses, refresh)),
      page.items.length === 0 && h("p", { class: "empty" }, EMPTY),
      pageLinks("#/datasets", query, page, "datasets"),
    );
  }

  function uploaded(dataset) {
    toast(`Stored as ${nameOfDataset(dataset)}`);
    return refresh(dataset.id);
  }

  await refresh();
  const upload = uploadButton(uploaded, { class: "primary" });
  fill(root, h("div", { class: "title" }, heading("Datasets"), upload), list);
}

function card(dataset, open, uses, refresh) {
  const { id, created_at: created } = dataset;
  const title = nameOfDataset(dataset);

  async function remove() {
    const warning = h("p", {}, `${title} will be gone for good.`);
    if (!(await ask("Delete this dataset?", warning, "Delete", "danger"))) return;
    await send(`datasets/${id}`, { method: "DELETE" });
    await refresh();
  }

  const link = ({ name, use }) =>
    h("a", { class: "button", href: `#/new?question=${name}&dataset=${id}` }, use);
  return h(
    "details",
    { class: "card dataset", open, "aria-label": title },
    h("summary", {}, h("h2", {}, title), h("time", { datetime: created }, moment(created))),
    preview(dataset),
    h("div", { class: "actions" }, uses.map(link), button("Delete", remove), h("code", {}, id)),
  );
}
