// Every row is in the page, and only a few are shown: it is laying rows out that takes a browser long.
const [filter, listed, shown, more] = ["filter", "listed", "shown", "more"].map((id) => document.getElementById(id));
const rows = [...listed.rows];
const atFirst = Number(listed.dataset.atFirst);
const number = (value) => value.toLocaleString("en");
const searched = (row) => `${row.cells[1].textContent}\n${row.lastElementChild.textContent}`.toLowerCase();
let limit;

function show(most) {
  limit = most;
  const text = filter.elements.text.value.trim().toLowerCase();
  const status = filter.elements.status.value;
  const found = rows.filter((row) => (!status || row.className === status) && (!text || searched(row).includes(text)));
  const visible = new Set(found.slice(0, limit));
  for (const row of rows) row.toggleAttribute("hidden", !visible.has(row));
  more.hidden = found.length <= limit;
  if (!found.length) shown.value = "No column on this page matches.";
  else if (visible.size === rows.length) shown.value = "";
  else shown.value = `Showing ${number(visible.size)} of ${number(found.length)}${text || status ? " that match" : ""}.`;
}

filter.addEventListener("input", () => show(atFirst));
filter.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", () => show(limit * 4));
show(atFirst);
