
// A secret comes in the answer to a form. Without this, a reload would send the form again and make another.
const shownOnce = document.querySelector("[data-reloads-as]");
if (shownOnce) history.replaceState(null, "", shownOnce.dataset.reloadsAs);
