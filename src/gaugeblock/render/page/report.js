const filters = document.getElementById("filters");
const table = document.getElementById("summary");
const NUMERIC_COLUMNS = [3, 4, 5, 6, 7];
const MOST_SHOWN = 200;  // laying out thousands of rows at each key would be slow
const results = [...table.tBodies[0].rows].map((row) => ({
  row,
  cells: [...row.cells].map((cell) => cell.textContent.trim()),
  text: row.textContent.toLowerCase(),
  detail: document.getElementById(row.querySelector("a")?.hash.slice(1)),
}));
let order = results;
let mostShown = MOST_SHOWN;

// A long name may wrap after a slash or the like, and so need not in the middle of a word.
function allowBreaks(element) {
  for (const node of [...element.childNodes]) {
    if (node.nodeType !== Node.TEXT_NODE) allowBreaks(node);
    else node.replaceWith(...node.data.split(/(?<=[/\\:|,_])(?=\w{2})/).flatMap((part, n) => n ? [document.createElement("wbr"), part] : part));
  }
}

function show() {
  const words = filters.querySelector("[type=search]").value.toLowerCase().split(/\s+/);
  const outcomes = [...filters.querySelectorAll("[name=outcome]:checked")].map((box) => box.value);
  const onlyClose = filters.querySelector("[name=close]:checked");
  const isWanted = ({row, text}) => outcomes.includes(row.className)
    && (!onlyClose || "close" in row.dataset) && words.every((word) => text.includes(word));
  const wanted = order.filter(isWanted);
  const rows = wanted.slice(0, mostShown).map(({row}) => row);
  rows.filter((row) => !row.querySelector("wbr")).forEach(allowBreaks);
  table.tBodies[0].replaceChildren(...rows);
  for (const result of results) {
    if (result.detail) result.detail.hidden = !isWanted(result);
  }
  const count = filters.querySelector("output");
  count.textContent = wanted.length < results.length ? `${wanted.length} of ${results.length}` : "";
  more.hidden = wanted.length <= mostShown;
  more.textContent = `Show all ${wanted.length}`;
}

function sortBy(heading) {
  const column = heading.cellIndex;
  const isNumeric = NUMERIC_COLUMNS.includes(column);
  const was = heading.getAttribute("aria-sort");
  const isDescending = was ? was === "ascending" : isNumeric;
  const sign = isDescending ? -1 : 1;
  const names = new Intl.Collator(undefined, {numeric: true});
  const compare = isNumeric ? (a, b) => a - b : names.compare;
  // An empty cell comes last either way.
  order = [...results].sort(({cells: {[column]: a}}, {cells: {[column]: b}}) => !a - !b || sign * compare(a, b));
  for (const each of table.tHead.rows[0].cells) each.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", isDescending ? "descending" : "ascending");
  show();
}

const more = document.createElement("button");
table.after(more);
more.addEventListener("click", () => { mostShown = Infinity; show(); });
filters.addEventListener("input", () => { mostShown = MOST_SHOWN; show(); });
table.tHead.addEventListener("click", (event) => sortBy(event.target.closest("th")));
document.querySelectorAll("h3, figcaption, p code, .findings td:first-child").forEach(allowBreaks);
show();
