// Every page works without this script.

// A double click would decide twice, and show the second attempt's refusal.
let lastSubmitted = -Infinity;
document.addEventListener("submit", (event) => {
  if (event.submitter?.formMethod === "dialog") return; // it sends nothing
  if (event.timeStamp - lastSubmitted < 1000) event.preventDefault();
  else lastSubmitted = event.timeStamp;
});

// A form with data-previews asks the server what its choices would mean, and shows the answer in place.
for (const form of document.querySelectorAll("form[data-previews]")) {
  let latest;
  form.addEventListener("submit", () => latest?.abort()); // or a late preview could interrupt the decision
  form.addEventListener("change", async () => {
    latest?.abort();
    const { signal } = (latest = new AbortController());
    form.ariaBusy = "true";
    try {
      await preview(form, signal);
      form.ariaBusy = null;
    } catch {
      // With no decision in it, the form is a preview, and the whole page then says what went wrong.
      if (!signal.aborted) form.submit();
    }
  });
}

async function preview(form, signal) {
  const body = new URLSearchParams(new FormData(form));
  const response = await fetch(form.action, { method: "POST", body, signal, redirect: "error" });
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const { id } of form.querySelectorAll("details[open]")) page.getElementById(id)?.setAttribute("open", "");
  for (const part of form.querySelectorAll("[data-preview]")) {
    part.replaceChildren(...page.getElementById(part.id).childNodes);
  }
}

// The server hangs up on too large an upload, and a browser may then show an error of its own.
for (const input of document.querySelectorAll("input[data-most-bytes]")) {
  input.addEventListener("change", () => {
    input.setCustomValidity(input.files[0]?.size > input.dataset.mostBytes ? input.dataset.tooLarge : "");
    input.reportValidity();
  });
}

for (const button of document.querySelectorAll("button[data-copy]")) {
  button.hidden = !navigator.clipboard; // there is none over plain http
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(button.dataset.copy);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
}

for (const place of document.querySelectorAll("[data-report]")) drawReport(place, JSON.parse(place.dataset.report));

// A secret comes in the answer to a form. Without this, a reload would send the form again and make another.
const shownOnce = document.querySelector("[data-reloads-as]");
if (shownOnce) history.replaceState(null, "", shownOnce.dataset.reloadsAs);
