// Sends answers without a page load. The form also works with scripts off.
"use strict";

// Longer than a double tap, and shorter than reading two reviews.
const SETTLE_MILLISECONDS = 500;
const GIVE_UP_MILLISECONDS = 15000;

function startBooth(form) {
  const ballot = document.getElementById("ballot");
  const trouble = document.getElementById("trouble");
  const shortcuts = document.getElementById("shortcuts");
  let sending = false;
  let shownAt = performance.now();
  let lastAnswer = "";
  let pointer = "mouse";

  function report(message) {
    trouble.className = message ? "notice error" : "";
    trouble.textContent = message;
  }

  function accepts(answer) {
    // Undo straight after a slip is deliberate; the same press twice is not.
    const correcting = answer === "undo" && lastAnswer !== "undo";
    return !sending && (correcting || performance.now() - shownAt >= SETTLE_MILLISECONDS);
  }

  async function send(answer) {
    const body = new URLSearchParams(new FormData(form));
    body.set("answer", answer);
    const response = await fetch(form.action, {
      method: "POST",
      body,
      headers: { "X-Partial": "1" },
      signal: AbortSignal.timeout?.(GIVE_UP_MILLISECONDS),
    });
    if (response.redirected) return location.assign(response.url);
    if (!response.ok) return report("That was not saved. Reload the page and try again.");
    ballot.innerHTML = await response.text();
    shownAt = performance.now();
    report("");
    scrollTo(0, 0);
    ballot.querySelector("h1").focus({ preventScroll: true });
  }

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const answer = event.submitter?.value;
    if (!answer || !accepts(answer)) return;
    sending = true;
    lastAnswer = answer;
    try {
      await send(answer);
    } catch {
      report("No connection, so that may not be saved. Try again; it cannot count twice.");
    } finally {
      sending = false;
    }
  });

  ballot.addEventListener("pointerdown", (event) => (pointer = event.pointerType));
  ballot.addEventListener("click", (event) => {
    const answer = event.target.closest("[data-answer]")?.dataset.answer;
    // Selecting words is no vote. With a mouse, a click on them may be the start of that.
    const selecting = !getSelection().isCollapsed || (pointer === "mouse" && event.target.matches(".text"));
    if (answer && !selecting) ballot.querySelector(`[value=${answer}]`).click();
  });

  document.addEventListener("keydown", (event) => {
    const modified = event.altKey || event.ctrlKey || event.metaKey;
    const typing = event.target.matches("input:not([type=checkbox])");
    if (event.repeat || modified || typing || !shortcuts.checked) return;
    const buttons = [...ballot.querySelectorAll("button[data-keys]:enabled")];
    const button = buttons.find((one) => one.dataset.keys.split(" ").includes(event.key));
    if (!button) return;
    event.preventDefault();
    button.click();
  });
}

const booth = document.getElementById("booth");
if (booth) {
  startBooth(booth);
} else {
  // A double press of Start must not join twice.
  let startedAt = -Infinity;
  document.addEventListener("submit", (event) => {
    if (performance.now() - startedAt < 3000) event.preventDefault();
    else startedAt = performance.now();
  });
}
