// Sends answers without a page load, and keeps each until the server has it.
// The form also works with scripts off.
"use strict";

// Longer than a double tap, and shorter than reading two texts.
const SETTLE_MILLISECONDS = 500;
const GIVE_UP_MILLISECONDS = 15000;
const FIRST_PAUSE_MILLISECONDS = 500;
const LONGEST_PAUSE_MILLISECONDS = 8000;

// The answer not yet confirmed. It outlives the tab where the browser allows storage.
function outboxFor(voter) {
  const key = `unsent ${voter}`;
  const attempt = (action) => {
    try {
      return action();
    } catch {
      return null;
    }
  };
  return {
    read: () => attempt(() => JSON.parse(localStorage.getItem(key))),
    keep: (fields) => attempt(() => localStorage.setItem(key, JSON.stringify(fields))),
    clear: () => attempt(() => localStorage.removeItem(key)),
  };
}

function pauseOrReconnect(milliseconds) {
  return new Promise((resolve) => {
    setTimeout(resolve, milliseconds);
    addEventListener("online", resolve, { once: true });
  });
}

function startVoting(form) {
  const ballot = document.getElementById("ballot");
  const trouble = document.getElementById("trouble");
  const shortcuts = document.getElementById("shortcuts");
  const outbox = outboxFor(form.dataset.voter);
  let sending = false;
  let shownAt = performance.now();
  let lastAnswer = "";
  let pointer = "mouse";
  let following;

  function report(message) {
    trouble.className = message ? "notice error" : "";
    trouble.textContent = message;
  }

  function accepts(answer) {
    // Undo straight after a slip is deliberate; the same press twice is not.
    const correcting = answer === "undo" && lastAnswer !== "undo";
    return !sending && (correcting || performance.now() - shownAt >= SETTLE_MILLISECONDS);
  }

  function followSoon() {
    const link = ballot.querySelector("a[data-follow]");
    if (link) following = setTimeout(() => link.click(), 1000 * link.dataset.follow);
  }

  // Null when it is worth trying again. A repeat cannot count twice.
  async function post(fields) {
    const csrfmiddlewaretoken = form.elements.csrfmiddlewaretoken.value;
    try {
      const response = await fetch(form.action, {
        method: "POST",
        body: new URLSearchParams({ ...fields, csrfmiddlewaretoken }),
        headers: { "X-Partial": "1" },
        signal: AbortSignal.timeout?.(GIVE_UP_MILLISECONDS),
      });
      if (response.status >= 500 || response.status === 429) return null;
      return { response, html: await response.text() };
    } catch {
      return null;
    }
  }

  async function deliver(fields) {
    sending = true;
    clearTimeout(following);
    outbox.keep(fields);
    let reply;
    for (let pause = FIRST_PAUSE_MILLISECONDS; !(reply = await post(fields)); pause *= 2) {
      report("No connection. Your answer is kept, and will be sent as soon as it can be.");
      await pauseOrReconnect(Math.min(pause, LONGEST_PAUSE_MILLISECONDS));
    }
    sending = false;
    // A reload cures a stale CSRF token, and then sends the answer again.
    if (reply.response.status !== 403) outbox.clear();
    if (reply.response.redirected) return location.assign(reply.response.url);
    if (!reply.response.ok) return report("That was not saved. Reload the page and try again.");
    ballot.innerHTML = reply.html;
    shownAt = performance.now();
    report("");
    scrollTo(0, 0);
    ballot.querySelector("h1").focus({ preventScroll: true });
    followSoon();
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const answer = event.submitter?.value;
    if (!answer || !accepts(answer)) return;
    lastAnswer = answer;
    const seconds = ((performance.now() - shownAt) / 1000).toFixed(3);
    const { csrfmiddlewaretoken, ...fields } = Object.fromEntries(new FormData(form));
    deliver({ ...fields, answer, seconds });
  });

  ballot.addEventListener("pointerdown", (event) => (pointer = event.pointerType));
  ballot.addEventListener("click", (event) => {
    const answer = event.target.closest(".tappable .card")?.id;
    // Selecting words is no vote. With a mouse, a click on them may be the start of that.
    const selecting = !getSelection().isCollapsed || (pointer === "mouse" && event.target.closest(".text, .markdown"));
    if (answer && !selecting) ballot.querySelector(`button[value=${answer}]`).click();
  });

  // With several questions, keys answer them in turn, and Undo first steps back through them.
  const unanswered = () => [...ballot.querySelectorAll(".asked")].find((row) => !row.querySelector(":checked"));

  function press(control) {
    const latest = [...ballot.querySelectorAll(".asked :checked")].pop();
    if (control.value === "undo" && latest) {
      latest.checked = false;
    } else if (control.type !== "radio") {
      control.click();
    } else if (accepts(control.value)) {
      control.checked = true;
      if (unanswered()) unanswered().scrollIntoView({ block: "nearest" });
      else ballot.querySelector("button[value=save]").click();
    }
  }

  document.addEventListener("keydown", (event) => {
    // Enter on a reason would press the form's first button, which is Undo.
    if (event.key === "Enter" && event.target.matches("[type=radio]")) {
      event.preventDefault();
      ballot.querySelector("button[value=save]")?.click();
    }
    const modified = event.altKey || event.ctrlKey || event.metaKey;
    const typing = event.target.matches("textarea, input:not([type=checkbox], [type=radio])");
    if (modified || typing || !shortcuts.checked) return;
    const controls = [...ballot.querySelectorAll("button[data-keys]")];
    controls.push(...(unanswered()?.querySelectorAll("[data-keys]") ?? []));
    const control = controls.find((one) => one.dataset.keys.split(" ").includes(event.key));
    if (!control) return;
    event.preventDefault(); // on a reason, only the up and down arrows move to another
    if (!event.repeat) press(control);
  });

  const unsent = outbox.read();
  if (unsent) deliver(unsent);
  else followSoon();
}

const voting = document.getElementById("voting");
if (voting) {
  startVoting(voting);
} else {
  // A double press of Start must not join twice.
  let startedAt = -Infinity;
  document.addEventListener("submit", (event) => {
    if (performance.now() - startedAt < 3000) event.preventDefault();
    else startedAt = performance.now();
  });
}
