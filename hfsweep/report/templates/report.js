"use strict";

const collator = new Intl.Collator("en", { numeric: true });

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const numeric = heading.classList.contains("n");
  // The first click puts the best on top.
  const first = numeric && !("lowIsGood" in heading.dataset) ? -1 : 1;
  const sign = { ascending: -1, descending: 1 }[heading.getAttribute("aria-sort")] ?? first;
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
  heading.closest(".scroll").scrollTop = 0;
}

// A number matches its value, however many zeros end it. If no row has that, it matches those that it begins.
function pattern(word, texts) {
  const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const start = /^\d/.test(word) ? "(?<![\\w.])" : "";
  const begun = new RegExp(start + literal(word));
  const [, head, decimals = ""] = word.match(/^(.*?\d)(?:\.(\d*?)0*)?$/) ?? [];
  if (!head) return begun;
  const tail = decimals ? `\\.${decimals}0*` : "(\\.0+)?";
  const exact = new RegExp(`${start}${literal(head)}${tail}(?!\\.?\\d)`);
  return texts.some((text) => exact.test(text)) ? exact : begun;
}

function addFilter(figure) {
  const rows = [...figure.querySelectorAll("tbody tr")];
  const folded = (text) => text.toLowerCase().replaceAll("−", "-");
  const texts = rows.map((row) => folded([...[...row.cells].map((cell) => cell.textContent), row.dataset.also].join(" ")));
  const box = Object.assign(document.createElement("input"), { type: "search", placeholder: "Filter rows" });
  box.setAttribute("aria-label", `Filter the rows of ${figure.querySelector("b").textContent}`);
  const all = `${rows.length} rows`;
  const shown = Object.assign(document.createElement("output"), { value: all });
  box.addEventListener("input", () => {
    // A candidate's whole name has brackets, and as the terminal writes it, a plus.
    const words = folded(box.value).split(/[\s()]+/).filter((word) => word && word !== "+");
    const patterns = words.map((word) => pattern(word.replace(/(?<=.),$/, ""), texts));
    rows.forEach((row, n) => (row.hidden = !patterns.every((each) => each.test(texts[n]))));
    const kept = rows.filter((row) => !row.hidden).length;
    shown.value = words.length ? `${kept} of ${rows.length} rows match “${box.value}”` : all;
  });
  const bar = Object.assign(document.createElement("div"), { className: "filter" });
  bar.append(box, shown);
  figure.querySelector("figcaption").after(bar);
}

for (const heading of document.querySelectorAll("figure:not([data-fixed]) thead th")) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  button.addEventListener("click", () => sortBy(heading));
  heading.append(button);
}
document.querySelectorAll("figure[data-filter]").forEach(addFilter);

document.addEventListener("click", ({ target }) => {
  const link = target.closest("a[href^='#']");
  const linked = link && document.getElementById(link.hash.slice(1));
  for (let part = linked?.closest("details"); part; part = part.parentElement.closest("details")) part.open = true;
});

// A browser shrinks all pages to fit the widest table. So one that is too wide is printed in pieces.
const PAPER_WIDTH = 68; // in the table's font size

function pieces(table) {
  table.style.width = "min-content";
  const size = parseFloat(getComputedStyle(table).fontSize);
  const widths = [...table.rows[0].cells].map((cell) => cell.offsetWidth / size);
  table.style.width = "";
  const groups = [[0]];
  for (let column = 1; column < widths.length; column++) {
    const width = groups.at(-1).reduce((sum, kept) => sum + widths[kept], widths[column]);
    if (width > PAPER_WIDTH && column > 1) groups.push([0]);
    groups.at(-1).push(column);
  }
  return (groups.length > 1 ? groups : []).map((columns) => {
    const piece = table.cloneNode(true);
    piece.className = "piece";
    for (const row of piece.rows) row.replaceChildren(...columns.map((column) => row.cells[column]));
    return piece;
  });
}

// Paper cannot be unfolded.
let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = [...document.querySelectorAll("details:not([open])")];
  for (const part of unfolded) part.open = true;
  for (const table of document.querySelectorAll("table:only-child")) table.after(...pieces(table));
});
addEventListener("afterprint", () => {
  for (const part of unfolded) part.open = false;
  for (const piece of document.querySelectorAll(".piece")) piece.remove();
});
