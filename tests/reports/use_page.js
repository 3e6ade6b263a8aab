// Uses the page as a reader would, then replaces it with what was seen.
const all = (selector) => [...document.querySelectorAll(selector)];
const visible = () => all(".finding").filter((finding) => finding.offsetParent).length;
const type = (text) => {
  const search = document.querySelector("#search");
  search.value = text;
  search.dispatchEvent(new Event("input", { bubbles: true }));
  return visible();
};
const untick = (kind) => {
  document.querySelector(`[value=${kind}]`).click();
  return visible();
};

const map = document.querySelector(".map svg");
const wrong = map.querySelector("path").getBBox();
const seen = {
  "opens with": document.body.innerText.split("\n")[0],
  findings: visible(),
  tail: `${wrong.x} to ${wrong.x + wrong.width} of ${map.viewBox.baseVal.width}`,
  "histogram paths": all(".histogram path.base, .histogram path.head").length,
  "typed pool": type("POOL"),
  "without fixed": untick("fixed"),
  "typed -pool": type("-pool"),
  "typed nonsense": type("nonsense"),
  injected: all("img").length,
  "hostile text is text": all(".command")[0].lastChild.data.startsWith("</dd><" + "/script><img"),
  requests: performance.getEntriesByType("resource").length,
};
document.documentElement.textContent = Object.entries(seen)
  .map(([what, value]) => `[${what}: ${value}]`)
  .join("\n");
