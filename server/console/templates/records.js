
// While it holds an element with data-follow, a page shows how its job is getting on.
(async function follow() {
  const main = document.querySelector("main");
  const inUse = () => main.querySelector(":popover-open, :focus-visible") || !getSelection().isCollapsed;
  // For half an hour at most, since each look keeps the session from going idle.
  for (let followed, left = 900; left-- && (followed = main.querySelector("[data-follow]")); ) {
    await new Promise((resolve) => setTimeout(resolve, 2000));
    if (document.hidden || inUse()) continue;
    const response = await fetch(followed.dataset.follow).catch(() => null);
    if (response?.redirected) return; // signed out
    if (!response?.ok) continue;
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
    if (!inUse() && fresh.innerHTML !== main.innerHTML) main.replaceChildren(...fresh.childNodes);
  }
})();
