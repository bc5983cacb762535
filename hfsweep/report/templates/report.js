"use strict";

const collator = new Intl.Collator("en", { numeric: true });

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const numeric = heading.classList.contains("n");
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");

  const keyed = [...body.rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, key: numeric ? parseFloat(cell.dataset.value) : cell.textContent };
  });
  // A cell without a number goes last in both directions.
  const compare = numeric
    ? (a, b) => Number.isNaN(a) - Number.isNaN(b) || sign * (a - b) || 0
    : (a, b) => sign * collator.compare(a, b);
  keyed.sort((a, b) => compare(a.key, b.key));
  body.append(...keyed.map(({ row }) => row));
}

function addFilter(figure) {
  const rows = [...figure.querySelectorAll("tbody tr")];
  const box = Object.assign(document.createElement("input"), { type: "search", placeholder: "Filter rows" });
  box.setAttribute("aria-label", `Filter the rows of ${figure.querySelector("b").textContent}`);
  const all = `${rows.length} rows`;
  const shown = Object.assign(document.createElement("output"), { value: all });
  box.addEventListener("input", () => {
    const words = box.value.toLowerCase().split(/\s+/).filter(Boolean);
    for (const row of rows) {
      const text = [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
      row.hidden = !words.every((word) => text.includes(word));
    }
    const kept = rows.filter((row) => !row.hidden).length;
    shown.value = words.length ? `${kept} of ${rows.length} rows match “${box.value}”` : all;
  });
  const bar = Object.assign(document.createElement("div"), { className: "filter" });
  bar.append(box, shown);
  figure.querySelector("figcaption").after(bar);
}

for (const heading of document.querySelectorAll("thead th")) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  button.addEventListener("click", () => sortBy(heading));
  heading.append(button);
}
document.querySelectorAll("figure[data-filter]").forEach(addFilter);

// Paper cannot be unfolded.
let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = [...document.querySelectorAll("details:not([open])")];
  for (const part of unfolded) part.open = true;
});
addEventListener("afterprint", () => {
  for (const part of unfolded) part.open = false;
});
