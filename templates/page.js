"use strict";

// A form's `data-filters` selects the rows. Its `text` field searches them; any other field must equal the row's data-NAME.
function setUpFilter(form) {
  const rows = [...document.querySelectorAll(form.dataset.filters)];
  const texts = new Map();
  const textOf = (row) => {
    if (!texts.has(row)) texts.set(row, (row.querySelector("summary") ?? row).textContent.toLowerCase());
    return texts.get(row);
  };
  const apply = () => {
    const { text = "", ...wanted } = Object.fromEntries(new FormData(form));
    const words = text.toLowerCase().split(/\s+/).filter(Boolean);
    const choices = Object.entries(wanted).filter(([, value]) => value);
    const filtering = words.length + choices.length > 0;
    const groups = new Set();
    let shown = 0;
    for (const row of rows) {
      const fits = choices.every(([name, value]) => row.dataset[name] === value) && words.every((word) => textOf(row).includes(word));
      if (row.hidden === fits) row.hidden = !fits;
      if (fits) shown += 1;
      if (fits && filtering) groups.add(row.parentElement.closest("details"));
    }
    for (const group of groups) if (group) group.open = true;
    form.querySelector("output").textContent = filtering ? `${shown} of ${rows.length} shown` : "";
  };
  form.addEventListener("input", apply);
  form.addEventListener("reset", () => setTimeout(apply));
  form.addEventListener("submit", (event) => event.preventDefault());
  form.hidden = false;
}

function reveal(hash) {
  const target = document.getElementById(decodeURIComponent(hash.slice(1)));
  if (!target) return;
  if (target.hidden) {
    for (const form of document.querySelectorAll("[data-filters]")) form.reset();
    target.hidden = false;
  }
  for (let node = target; node; node = node.parentElement) if (node instanceof HTMLDetailsElement) node.open = true;
  target.scrollIntoView();
  target.querySelector("summary")?.focus({ preventScroll: true });
}

document.querySelectorAll("[data-filters]").forEach(setUpFilter);
addEventListener("hashchange", () => reveal(location.hash));
reveal(location.hash);
