// Sorts a downloaded report's table by the heading that is pressed. Cells with no value go last.
"use strict";

for (const table of document.querySelectorAll("table[data-sortable]")) {
  const headings = [...table.tHead.rows[0].cells];
  headings.forEach((heading, column) => {
    heading.querySelector("button").addEventListener("click", () => {
      const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      const text = (row) => row.cells[column].textContent.trim();
      const value = (row) => parseFloat(text(row).replaceAll(",", ""));
      const byName = (a, b) => sign * text(a).localeCompare(text(b));
      const byValue = (a, b) => isNaN(value(a)) - isNaN(value(b)) || sign * (value(a) - value(b));
      table.tBodies[0].append(...[...table.tBodies[0].rows].sort(column ? byValue : byName));
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    });
  });
}
