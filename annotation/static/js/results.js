// Keeps a study's results up to date while the page is in view.
"use strict";

(async () => {
  const PAUSE_MILLISECONDS = 2000;
  const status = document.querySelector("[data-live-status]");
  const shown = () => document.querySelector("[data-version]");
  const headline = () => shown().querySelector("h2").textContent;
  const focusable = () => [...shown().querySelectorAll("a, button, select, [tabindex]")];
  const scrollers = () => [...shown().querySelectorAll(".scroll")];

  // Replacing the results would close an open list of annotators, or drop text being copied.
  function inUse() {
    const selection = getSelection();
    const selecting = !selection.isCollapsed && shown().contains(selection.anchorNode);
    return selecting || shown().querySelector("select:focus") !== null;
  }

  function replaceWith(fresh) {
    const before = headline();
    const focused = focusable().indexOf(document.activeElement);
    const scrolled = scrollers().map((one) => [one.scrollLeft, one.scrollTop]);
    shown().replaceWith(fresh);
    focusable()[focused]?.focus({ preventScroll: true });
    scrollers().forEach((one, place) => one.scrollTo(...(scrolled[place] ?? [0, 0])));
    if (headline() !== before) document.querySelector("[data-live-headline]").textContent = headline();
  }

  while (shown()) {
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MILLISECONDS));
    if (document.hidden || inUse()) continue;
    const address = new URL(location);
    address.searchParams.set("since", shown().dataset.version);
    try {
      const response = await fetch(address);
      if (response.redirected || [403, 404].includes(response.status)) return location.reload();
      if (!response.ok) throw new Error(response.statusText);
      status.hidden = true;
      if (response.status === 204) continue;
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      const fresh = page.querySelector("[data-version]");
      // The heading and its buttons depend on the study's state.
      if (fresh.dataset.state !== shown().dataset.state) return location.reload();
      if (!inUse()) replaceWith(fresh);
    } catch {
      status.hidden = false;
    }
  }
})();
