// Saves an owner's answer in place. Without this, or if it fails, the form is sent as usual.
"use strict";

document.querySelectorAll("form.answer").forEach((form) => {
  let sending = false;
  form.addEventListener("submit", async (event) => {
    if (form.dataset.plain) return;
    event.preventDefault();
    if (sending) return;
    sending = true;
    const answer = event.submitter.value;
    const body = new URLSearchParams({ review: form.elements.review.value, answer });
    const options = { method: "POST", body, headers: { "X-Partial": "1" }, keepalive: true };
    const response = await fetch(form.action, options).catch(() => null);
    sending = false;
    form.querySelector("[role=status]").textContent = response ? "" : "Not saved. Try again.";
    if (response?.ok) {
      for (const button of form.querySelectorAll("button")) {
        const chosen = button.dataset.answer === answer;
        button.setAttribute("aria-pressed", chosen);
        button.value = chosen ? "" : button.dataset.answer;
      }
    } else if (response) {
      form.dataset.plain = "1"; // so that the server's page says why
      form.requestSubmit(event.submitter);
    }
  });
});
