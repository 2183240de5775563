// Groups cells into slides by their slideshow metadata, and scales each slide to the screen.
const slides = [];
for (const part of document.querySelectorAll(".part")) {
  if (!slides.length || ["slide", "subslide"].includes(part.dataset.slide)) {
    slides.push(document.body.appendChild(document.createElement("section")));
  }
  slides.at(-1).append(part);
}
const counter = document.body.appendChild(document.createElement("footer"));
let current = 0;

function show(number) {
  current = Math.max(0, Math.min(number, slides.length - 1));
  slides.forEach((slide, i) => (slide.hidden = i !== current));
  const slide = slides[current];
  const scale = Math.min((innerWidth - 60) / slide.offsetWidth, (innerHeight - 40) / slide.offsetHeight);
  slide.style.transform = `translate(-50%, -50%) scale(${scale})`;
  counter.textContent = `${current + 1} / ${slides.length} (arrow keys)`;
  history.replaceState(null, "", `#${current + 1}`);
}

addEventListener("keydown", (event) => {
  const move = { ArrowRight: 1, ArrowDown: 1, PageDown: 1, " ": 1, ArrowLeft: -1, ArrowUp: -1, PageUp: -1 }[event.key];
  if (move) {
    event.preventDefault();
    show(current + move);
  }
});
addEventListener("resize", () => show(current));
addEventListener("toggle", () => show(current), true); // an opened answer needs room too
addEventListener("load", () => show((parseInt(location.hash.slice(1)) || 1) - 1));
