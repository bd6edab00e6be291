// Reads the upload again whenever a choice changes, and shows the result in place.
"use strict";

const PAUSE_MILLISECONDS = 500;
const previewForm = document.querySelector("form[data-preview]");
let latestPreview = 0;
let pause;
let released = Promise.resolve();

async function refreshPreview() {
  const request = ++latestPreview;
  previewForm.ariaBusy = "true";
  const options = { method: "POST", body: new FormData(previewForm) };
  const page = await fetch(location.href, options).then((response) => response.text(), () => "");
  await released;
  if (request !== latestPreview) return;
  const fresh = new DOMParser().parseFromString(page, "text/html").querySelector("form[data-preview]");
  if (!fresh) return previewForm.submit();
  const { id, value, selectionStart, selectionEnd, type } = document.activeElement;
  previewForm.replaceChildren(...fresh.childNodes);
  previewForm.ariaBusy = "false";
  const focused = document.getElementById(id);
  focused?.focus({ preventScroll: true });
  if (type === "text") Object.assign(focused, { value, selectionStart, selectionEnd });
}

function dropPendingPreview() {
  latestPreview++;
  clearTimeout(pause);
}

// A button that is replaced between press and release gets no click.
previewForm.addEventListener("pointerdown", (event) => {
  if (!event.target.closest("button")) return;
  released = new Promise((resolve) => {
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => setTimeout(resolve, PAUSE_MILLISECONDS), { once: true });
  });
});
previewForm.addEventListener("input", (event) => {
  dropPendingPreview();
  pause = setTimeout(refreshPreview, event.target.type === "text" ? PAUSE_MILLISECONDS : 0);
});
addEventListener("submit", () => {
  dropPendingPreview();
  previewForm.ariaBusy = "true";
});
