// Small additions to the admin's pages, each switched on by a data- attribute.
"use strict";

const POLL_MILLISECONDS = 400;

function each(selector, setUp) {
  document.querySelectorAll(selector).forEach(setUp);
}

each("[data-job]", async (panel) => {
  const status = panel.querySelector("[role=status]");
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    try {
      const response = await fetch(panel.dataset.job);
      if (response.redirected || response.status === 404) return location.reload();
      const job = await response.json();
      if (!job.active) return location.reload();
      panel.querySelector("progress").value = job.progress;
      if (status.textContent !== job.message) status.textContent = job.message;
    } catch {
      status.textContent = "Cannot reach the server. Still trying.";
    }
  }
});

each("form[data-confirm]", (form) => {
  form.addEventListener("submit", (event) => {
    if (!confirm(form.dataset.confirm)) event.preventDefault();
  });
});

each("button[data-confirm]", (button) => {
  button.addEventListener("click", (event) => {
    if (!confirm(button.dataset.confirm)) event.preventDefault();
  });
});

// The browser asks before leaving what was typed, or was sent and refused.
each("form[data-unsaved]", (form) => {
  let unsaved = Boolean(form.querySelector(".errorlist, .notice.error"));
  form.addEventListener("input", () => (unsaved = true));
  form.addEventListener("submit", () => (unsaved = false));
  addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
});

each("form[data-ask]", (form) => {
  form.addEventListener("submit", (event) => {
    const note = prompt(form.dataset.ask, form.elements.note.value);
    if (note === null) event.preventDefault();
    else form.elements.note.value = note;
  });
});

each("form[data-busy]", (form) => {
  const button = form.querySelector("button");
  const label = button.textContent;
  form.addEventListener("submit", (event) => {
    if (!event.defaultPrevented) Object.assign(button, { disabled: true, textContent: form.dataset.busy });
  });
  addEventListener("pageshow", () => Object.assign(button, { disabled: false, textContent: label }));
});

// Saved in place, so that names typed into the page's other forms are not lost.
each("form[data-save]", (form) => {
  const status = form.querySelector("[role=status]");
  async function save(event) {
    event.preventDefault();
    const options = { method: "POST", body: new FormData(form), headers: { "X-Partial": "1" } };
    const response = await fetch(form.action, { ...options, keepalive: true }).catch(() => null);
    const saved = response?.ok && !response.redirected;
    status.textContent = saved ? "Saved" : "Not saved. Reload the page and try again.";
  }
  form.addEventListener("submit", save);
  form.addEventListener("change", save);
  form.addEventListener("input", () => (status.textContent = ""));
});

each("input[data-limit]", (input) => {
  input.addEventListener("change", () => {
    const tooLarge = input.files[0]?.size > Number(input.dataset.limit);
    input.setCustomValidity(tooLarge ? input.dataset.refusal : "");
    input.reportValidity();
  });
});

// A browser cannot point at an invalid field inside a closed <details>.
document.addEventListener("invalid", (event) => event.target.closest("details")?.setAttribute("open", ""), true);

each("button[data-copy]", (button) => {
  const input = button.previousElementSibling;
  const label = button.textContent;
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(input.value);
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = label), 2000);
    } catch {
      // Plain HTTP on another machine has no clipboard access.
      prompt("Copy this:", input.value);
    }
  });
});
