// Plays back recorded widgets. A state is the position of each control, and names a frame.
function make(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

for (const widget of document.querySelectorAll(".live")) {
  const { controls, start, frames } = JSON.parse(widget.querySelector("script").textContent);
  const [bar, image, note] = [".controls", "img", ".note"].map((selector) => widget.querySelector(selector));
  const recorded = Object.keys(frames).map((key) => key.split(",").map(Number));
  const film = controls.findIndex((control) => control.kind === "Play");
  let state = start;
  let timer;

  // Goes to the recorded state nearest to the one asked for, so the picture always matches the controls.
  function move(moved, stop) {
    const asked = state.with(moved, stop);
    if (film >= 0 && moved !== film && controls[moved].name !== "view") {
      pause();
      asked[film] = 0; // new settings show the whole run
    }
    const cost = (other) => other.reduce((sum, at, i) => sum + (at === asked[i] ? 0 : 1000 + Math.abs(at - asked[i])), 0);
    const [nearest] = recorded.filter((other) => other[moved] === stop).sort((a, b) => cost(a) - cost(b));
    const changed = controls.flatMap((control, i) => {
      if (!nearest || nearest[i] === asked[i]) return [];
      if (i === film) pause();
      return i === film ? "▶ was stopped" : `${control.title} went to ${control.stops[nearest[i]]}`;
    });
    if (!nearest) note.textContent = "That setting needs a kernel: run this cell in Jupyter to see it.";
    else if (changed.length) note.textContent = `That combination needs a kernel, so ${changed.join(" and ")}.`;
    else if (!timer) note.textContent = "";
    state = nearest ?? state;
    controls.forEach((control, i) => control.show(state[i]));
    if (image.getAttribute("src") !== frames[state]) {
      image.setAttribute("aria-busy", true);
      image.src = frames[state];
    }
  }
  image.onload = () => image.setAttribute("aria-busy", false);
  image.onerror = () => (note.textContent = "The picture could not be fetched.");

  function pause() {
    timer = clearInterval(timer);
    controls[film].button.textContent = "▶";
  }

  function play() {
    const last = controls[film].stops.length - 1;
    move(film, (state[film] % last) + 1);
    controls[film].button.textContent = "❚❚";
    timer = setInterval(() => {
      if (state[film] === last) pause();
      else if (image.complete) move(film, state[film] + 1);
    }, 200);
  }

  controls.forEach((control, i) => {
    const { kind, stops } = control;
    control.title = kind === "Button" || !control.label ? control.name : control.label;
    if (kind === "Play") {
      const buttons = make(bar, "span");
      control.button = make(buttons, "button", { textContent: "▶", title: "Watch it learn", onclick: () => (timer ? pause() : play()) });
      make(buttons, "button", { textContent: "■", title: "Show the whole run", onclick: () => { pause(); move(i, 0); } });
      control.show = () => {};
    } else if (kind === "Button") {
      make(bar, "button", { textContent: control.label, onclick: () => move(i, (state[i] + 1) % stops.length) });
      control.show = () => {};
    } else if (kind === "Dropdown") {
      const menu = make(bar, "select", { ariaLabel: control.title, onchange: () => move(i, menu.selectedIndex) });
      stops.forEach((textContent) => make(menu, "option", { textContent }));
      control.show = (stop) => (menu.selectedIndex = stop);
    } else if (kind === "Checkbox") {
      const label = make(bar, "label");
      const box = make(label, "input", { type: "checkbox", onchange: () => move(i, Number(box.checked)) });
      label.append(control.title);
      control.show = (stop) => (box.checked = Boolean(stop));
    } else {
      const label = make(bar, "label", { textContent: control.title });
      const slider = make(label, "input", { type: "range", max: stops.length - 1, oninput: () => move(i, slider.valueAsNumber) });
      const readout = make(label, "output", { style: `min-width: ${Math.max(...stops.map((stop) => stop.length))}ch` });
      control.show = (stop) => {
        slider.value = stop;
        slider.ariaValueText = readout.textContent = stops[stop];
      };
    }
    control.show(start[i]);
  });
}

for (const widget of document.querySelectorAll(".stepper")) {
  const hands = JSON.parse(widget.querySelector("script").textContent);
  const [back, next, deal] = widget.querySelectorAll(".controls button");
  let [hand, step] = [0, 0];

  function go(toHand, toStep) {
    [hand, step] = [toHand, toStep];
    widget.querySelector(".hand").innerHTML = hands[hand][step];
    widget.querySelector("output").textContent = `Hand ${hand + 1} of ${hands.length}`;
    back.disabled = step === 0;
    next.disabled = step === hands[hand].length - 1;
  }
  back.onclick = () => go(hand, step - 1);
  next.onclick = () => go(hand, step + 1);
  deal.onclick = () => go((hand + 1) % hands.length, 0);
  addEventListener("beforeprint", () => go(hand, hands[hand].length - 1)); // paper cannot press Next
  go(0, 0);
}
