// Reads the upload again whenever a choice changes, and shows the result in place.
"use strict";

const previewForm = document.querySelector("form[data-preview]");
let latestPreview = 0;

async function refreshPreview() {
  const request = ++latestPreview;
  previewForm.ariaBusy = "true";
  const options = { method: "POST", body: new FormData(previewForm) };
  const page = await fetch(location.href, options).then((response) => response.text(), () => "");
  if (request !== latestPreview) return;
  const fresh = new DOMParser().parseFromString(page, "text/html").querySelector("form[data-preview]");
  if (!fresh) return previewForm.submit();
  const focused = document.activeElement.id;
  previewForm.replaceChildren(...fresh.childNodes);
  previewForm.ariaBusy = "false";
  document.getElementById(focused)?.focus({ preventScroll: true });
}

previewForm.addEventListener("change", refreshPreview);
previewForm.addEventListener("submit", () => {
  latestPreview++;
  previewForm.ariaBusy = "true";
});
