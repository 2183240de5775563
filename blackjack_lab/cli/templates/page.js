// Draws the formulas. A notebook's MathJax knows a few things that KaTeX spells otherwise.
const macros = { "\\mbox": "\\text", "\\label": "\\gdef\\lastlabel{ #1 }" };
for (const formula of document.querySelectorAll(".maths")) {
  const tex = formula.textContent.replace(/\\(begin|end)\{eqnarray\*?\}/g, (_, side) => `\\${side}{darray}${side === "begin" ? "{rcl}" : ""}`);
  if (/\\begin\{(align|equation|gather|alignat)\*?\}/.test(tex)) formula.classList.add("display");
  const displayMode = formula.classList.contains("display");
  // Jupyter does not number equations.
  const unnumbered = tex.replace(/(\\(?:begin|end)\{(?:align|equation|gather|alignat))\}/g, "$1*}");
  katex.render(unnumbered, formula, { displayMode, macros, globalGroup: true, throwOnError: false, strict: false });
}

for (const table of document.querySelectorAll(".part table")) {
  const wrapper = Object.assign(document.createElement("div"), { className: "wide" });
  table.replaceWith(wrapper);
  wrapper.append(table);
}

// On paper nothing can be unfolded, so these print open. The keys of quizzes stay as they are.
const notices = [...document.querySelectorAll("details")].filter((fold) => /^\s*What to notice/.test(fold.textContent));
notices.forEach((fold) => fold.classList.add("notice"));
addEventListener("beforeprint", () => {
  const folded = notices.filter((fold) => !fold.open);
  folded.forEach((fold) => (fold.open = true));
  addEventListener("afterprint", () => folded.forEach((fold) => (fold.open = false)), { once: true });
});
