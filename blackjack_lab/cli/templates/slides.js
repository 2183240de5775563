// Groups cells into slides by their slideshow metadata, and fits each slide to the screen or the paper.
const slides = [];
for (const part of document.querySelectorAll(".part")) {
  const isNotice = notices.includes(part.firstElementChild); // it belongs with the picture before it
  if (!slides.length || (["slide", "subslide"].includes(part.dataset.slide) && !isNotice)) {
    const section = document.body.appendChild(document.createElement("section"));
    slides.push(section.appendChild(Object.assign(document.createElement("div"), { className: "slide" })));
  }
  slides.at(-1).append(part);
}
const look = document.body.classList;
let current = 0;

function fit() {
  look.toggle("scaled", look.contains("paper") || (innerWidth > 700 && innerHeight > 480));
  for (const slide of look.contains("paper") ? slides : slides.slice(current, current + 1)) {
    const room = slide.parentElement;
    const scale = Math.min((room.clientWidth - 60) / slide.offsetWidth, (room.clientHeight - 16) / slide.offsetHeight);
    slide.style.setProperty("--scale", scale);
  }
}

function show(number) {
  current = Math.max(0, Math.min(number, slides.length - 1));
  slides.forEach((slide, i) => slide.parentElement.classList.toggle("current", i === current));
  document.getElementById("counter").textContent = `${current + 1} / ${slides.length}`;
  history.replaceState(null, "", `#${current + 1}`);
  scrollTo(0, 0);
  fit();
}

addEventListener("keydown", (event) => {
  const move = { ArrowRight: 1, ArrowDown: 1, PageDown: 1, " ": 1, ArrowLeft: -1, ArrowUp: -1, PageUp: -1 }[event.key];
  // A control keeps the arrows and the space bar. A clicker's Page keys always turn the slide.
  const owner = event.key === " " ? "button, summary, input, select" : "input[type=range], select";
  const taken = !event.key.startsWith("Page") && event.target.closest(owner);
  if (move && !taken && !event.altKey && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    show(current + move);
  }
});

addEventListener("click", (event) => {
  if (event.target.closest("a, nav, summary, .controls") || getSelection().toString()) return;
  show(current + (event.clientX < innerWidth / 3 ? -1 : 1));
});
document.getElementById("back").onclick = () => show(current - 1);
document.getElementById("forward").onclick = () => show(current + 1);

let touch;
addEventListener("touchstart", (event) => {
  const scrolls = (element) => element.scrollWidth > element.clientWidth + 1 && getComputedStyle(element).overflowX === "auto";
  const taken = event.target.closest("input") || event.composedPath().slice(0, -3).some(scrolls);
  touch = event.touches.length === 1 && visualViewport.scale < 1.05 && !taken ? event.touches[0] : null;
});
addEventListener("touchend", (event) => {
  if (!touch) return;
  const across = event.changedTouches[0].clientX - touch.clientX;
  const down = event.changedTouches[0].clientY - touch.clientY;
  if (Math.abs(across) > Math.max(50, Math.abs(down))) show(current - Math.sign(across));
});

const resized = new ResizeObserver(fit); // an opened answer, or a font that has just arrived, needs room too
slides.forEach((slide) => resized.observe(slide));
addEventListener("resize", fit);
addEventListener("beforeprint", () => { look.add("paper"); fit(); });
addEventListener("afterprint", () => { look.remove("paper"); fit(); });
const follow = () => show((parseInt(location.hash.slice(1)) || current + 1) - 1);
addEventListener("hashchange", follow);
follow();
Object.assign(window, { slides, show }); // for the console, and the tests
