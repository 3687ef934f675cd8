// Small comforts. Every page works without them.

for (const summary of document.querySelectorAll(".error-summary")) summary.focus();

document.addEventListener("click", (event) => {
  if (event.target.closest("[data-print]")) window.print();
  for (const menu of document.querySelectorAll(".menu-toggle[open], .dropdown-list[open]")) {
    if (!menu.contains(event.target)) menu.open = false;
  }
});

// A form that takes a while says so on its button.
document.addEventListener("submit", (event) => {
  const button = event.submitter;
  if (button && button.dataset.busy) button.textContent = button.dataset.busy;
});
