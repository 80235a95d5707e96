// The browser's half of screen.py. All drawing happens in Python; this shows images and sends events.
const KEYS = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "Enter", "Delete", "Backspace", "n", "c", "r"];
const NARROW = 620; // pixels

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

// A data URL shows sooner than a blob URL, which goes by way of another browser process.
function dataURL(view) {
  const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
  const text = bytes.toBase64?.() ?? btoa(Array.from(bytes, (b) => String.fromCharCode(b)).join(""));
  return `data:image/${text.startsWith("/9j/") ? "jpeg" : "webp"};base64,${text}`;
}

// Mends to ipywidgets' own controls, which may reach the page after the picture does.
function mendControls(figure, send) {
  for (const slider of figure.querySelectorAll(".widget-slider")) {
    slider.querySelector(".noUi-handle")?.setAttribute("aria-label", slider.querySelector(".widget-label").textContent);
  }
  const withStops = [...figure.querySelectorAll(".gd-stops .widget-readout")];
  for (const box of figure.querySelectorAll(".widget-readout")) {
    const slider = withStops.indexOf(box);
    if (slider >= 0 && !box.onblur) announce(box);
    box.onbeforeinput = () => { box.dataset.before ??= box.textContent; };
    box.onblur = () => {
      const { before } = box.dataset, number = typedNumber(box.textContent);
      if (before === undefined) return;
      delete box.dataset.before;
      // ipywidgets goes on to read the box of a plain slider, but not that of one with stops.
      box.textContent = slider < 0 && Number.isFinite(number) ? number : before;
      if (slider >= 0 && Number.isFinite(number)) send({ kind: "typed", slider, number });
    };
    box.onkeydown = (event) => {
      if (event.key !== "Enter") return;
      box.onblur();
      if (slider >= 0) { event.preventDefault(); event.stopPropagation(); }
    };
  }
}

// Left alone, a slider with stops tells a screen reader which stop it is at, and not its value.
function announce(box) {
  const tell = () => box.parentElement.querySelector(".noUi-handle")?.setAttribute("aria-valuetext", box.textContent);
  new MutationObserver(tell).observe(box, { childList: true });
  tell();
}

// JupyterLab would take plain keys from a control, to move between cells or to delete one.
function keepPlainKeys({ target, key, ctrlKey, metaKey, shiftKey }) {
  if (!target.matches?.(".gd-live :is(select, button, input, .gd-handle)")) return;
  const forJupyter = ctrlKey || metaKey || key === "Escape" || (shiftKey && key === "Enter");
  target.toggleAttribute("data-lm-suppress-shortcuts", !forJupyter);
}

// "3,000" is three thousand, as it is in the lessons. "0,05" has a decimal comma.
function typedNumber(text) {
  const plain = text.trim().replace("−", "-"), thousands = /^-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/;
  return Number(plain.replaceAll(",", thousands.test(plain) ? "" : ".") || NaN);
}

function render({ model, el }) {
  const panels = model.get("panels");
  const card = add(el, "div", { className: "gd-card" });
  const row = add(card, "div", { className: "gd-panels" });
  const legend = add(card, "img", { className: "gd-legend", alt: "Legend" });
  const error = add(el, "pre", { className: "gd-error", role: "alert" });
  const status = add(el, "div", { className: "gd-status", role: "status" });
  const readout = add(el, "div", { className: "gd-readout" });
  for (const { hint } of panels) if (hint) add(el, "div", { className: "gd-hint", textContent: hint });
  card.style.maxWidth = `${model.get("width") * (panels.length === 4 ? 2 : panels.length)}px`;
  legend.onload = () => (legend.width = legend.naturalWidth / model.get("scale"));
  card.dataset.panels = panels.length;

  // One batch of events is in flight at a time, and a newer drag replaces an older one that is
  // still waiting. So the picture never trails behind the hand, and no click is lost.
  let queue = [], waiting = false, restTimer;
  function flush() {
    if (waiting || !queue.length) return;
    waiting = true;
    model.send({ events: queue.splice(0) });
  }
  function send(event) {
    if (event.kind === "drag" && queue.at(-1)?.kind === "drag") queue.pop();
    queue.push(event);
    flush();
  }

  const images = panels.map(({ label, hint }, panel) => {
    const image = add(row, "img", { alt: label, draggable: false });
    image.style.maxWidth = `${model.get("width")}px`;
    if (!hint) return image;
    image.tabIndex = 0;
    image.classList.add("gd-handle");
    const report = (kind, event) => {
      const box = image.getBoundingClientRect();
      const x = (event.clientX - box.left) / box.width, y = (event.clientY - box.top) / box.height;
      send({ kind, panel, x, y, shift: event.shiftKey });
    };
    image.onpointerdown = (event) => {
      if (event.button !== 0) return;
      event.preventDefault();
      image.focus({ preventScroll: true });
      image.setPointerCapture(event.pointerId);
      report("press", event);
    };
    image.onpointermove = (event) => image.hasPointerCapture(event.pointerId) && report("drag", event);
    image.onkeydown = (event) => {
      const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
      if (!KEYS.includes(key) || event.ctrlKey || event.metaKey || (event.shiftKey && key === "Enter")) return;
      event.preventDefault();
      event.stopPropagation();
      send({ kind: "key", panel, key });
    };
    return image;
  });

  function showImages() {
    const frames = model.get("images");
    [...images, legend].forEach((image, i) => {
      const source = frames[i] && dataURL(frames[i]);
      if (image.hidden === Boolean(source)) image.hidden = !source;
      if (source && source !== image.src) image.src = source;
    });
    // Quick frames while things move; a sharp one once they rest.
    clearTimeout(restTimer);
    if (frames.length && devicePixelRatio > 1 && model.get("scale") === 1) {
      restTimer = setTimeout(() => send({ kind: "rest" }), 400);
    }
  }
  function showWords() {
    readout.innerHTML = model.get("readout"); // escaped in Python
    status.textContent = model.get("status");
    error.textContent = model.get("error");
    card.classList.toggle("gd-outdated", Boolean(model.get("error") || model.get("status")));
  }
  model.on("change:images", showImages);
  for (const name of ["readout", "status", "error"]) model.on(`change:${name}`, showWords);
  model.on("msg:custom", () => { waiting = false; flush(); });
  showImages();
  showWords();

  const closed = new AbortController();
  const onApproach = ({ target }) => {
    const figure = el.closest(".gd-live");
    if (figure?.contains(target)) mendControls(figure, send);
  };
  for (const name of ["pointerover", "focusin"]) document.addEventListener(name, onApproach, { signal: closed.signal });
  window.addEventListener("keydown", (event) => keepPlainKeys(event), { capture: true, signal: closed.signal });
  let narrow = false;
  const resizing = new ResizeObserver(() => {
    onApproach({ target: el });
    if (!el.clientWidth || narrow === el.clientWidth < NARROW) return;
    narrow = !narrow;
    el.classList.toggle("gd-narrow", narrow);
    send({ kind: "resized", narrow });
  });
  resizing.observe(el);
  return () => { clearTimeout(restTimer); closed.abort(); resizing.disconnect(); };
}

export default { render };
