"use strict";
{
  const bar = document.querySelector("nav");
  const search = bar.querySelector("#search");
  const kinds = [...bar.querySelectorAll("[type=checkbox]")];
  const items = [...document.querySelectorAll("[data-filtered]")].map((element) => ({
    element,
    kind: element.dataset.kind,
    section: element.closest("section"),
    text: element.textContent.toLowerCase(),
  }));

  // An item stays if it has every word, and no word that is written with a minus before it.
  const filter = () => {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const unwanted = new Set(kinds.filter((box) => !box.checked).map((box) => box.value));
    const fits = (text, word) =>
      /^-[^-]/.test(word) ? !text.includes(word.slice(1)) : text.includes(word);
    const filled = new Set();
    for (const { element, kind, section, text } of items) {
      const stays = !unwanted.has(kind) && words.every((word) => fits(text, word));
      element.toggleAttribute("hidden", !stays);
      if (stays) filled.add(section);
    }
    for (const { section } of items) section.toggleAttribute("hidden", !filled.has(section));
    const findings = items.filter((item) => item.kind);
    const shown = findings.filter((item) => !item.element.hidden).length;
    bar.querySelector("output").value = findings.length ? `${shown} of ${findings.length} shown` : "";
  };

  // A link such as report.html#filter=conv opens the page filtered.
  const filterByAddress = () => {
    search.value = new URLSearchParams(location.hash.slice(1)).get("filter") ?? "";
    filter();
  };

  const copy = async (button) => {
    const command = button.parentElement.lastChild;
    try {
      await navigator.clipboard.writeText(command.textContent);
      button.textContent = "copied";
    } catch {
      // A page that is served over plain HTTP has no clipboard.
      getSelection().setBaseAndExtent(command, 0, command, command.length);
      button.textContent = "selected";
    }
  };

  for (const command of document.querySelectorAll(".command")) {
    const button = document.createElement("button");
    button.textContent = "copy";
    button.addEventListener("click", () => copy(button));
    command.prepend(button);
  }
  bar.addEventListener("input", filter);
  addEventListener("hashchange", filterByAddress);
  bar.hidden = false;
  filterByAddress();
}
