// Shows each typed answer beside its question, so that a slip is seen before the form is saved.

(() => {
  const line = document.querySelector("[name=line]");
  const rows = [...document.querySelectorAll("[data-answer]")];
  if (!line) return;
  const show = () => {
    const typed = line.value.normalize("NFKC").match(line.dataset.oneKey ? /[^\s,]/g : /[^\s,]+/g) || [];
    rows.forEach((cell, index) => {
      cell.textContent = typed[index] || "";
      cell.parentElement.classList.toggle("typed-now", index === typed.length);
    });
  };
  line.addEventListener("input", show);
  show();
})();
