const POLL_MILLISECONDS = 1000;
const OUTCOMES = {
  approved: "Approved. If this page stays open, you can close it.",
  denied: "The request was denied. If this page stays open, you can close it.",
};

const waiting = document.getElementById("waiting");
const statusUrl = waiting.dataset.statusUrl;
const deadline = Date.now() + waiting.dataset.secondsLeft * 1000;

function showTimeLeft() {
  const seconds = Math.max(0, Math.round((deadline - Date.now()) / 1000));
  const clock = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  document.getElementById("countdown").textContent = clock;
}

async function currentStatus() {
  try {
    const options = { headers: { Accept: "application/json" }, signal: AbortSignal.timeout(10000) };
    return (await (await fetch(statusUrl, options)).json()).status ?? "pending";
  } catch {
    return "pending"; // the server or the network is away for a moment
  }
}

async function poll() {
  const status = await currentStatus();
  if (status === "pending") {
    setTimeout(poll, POLL_MILLISECONDS);
    return;
  }
  // A redirect to an app's own scheme leaves this page on screen.
  waiting.hidden = true;
  document.getElementById("outcome").textContent = OUTCOMES[status] ?? "";
  location.replace(statusUrl);
}

history.replaceState(null, "", statusUrl); // a reload then shows the same code
setInterval(showTimeLeft, 250);
setTimeout(poll, POLL_MILLISECONDS);
