// The rules page: sliders that keep the weights at 100, and a preview that follows each change.
// Without this file, the Preview button does the same with a whole page.

const form = document.getElementById("rules");
const sliders = [...form.querySelectorAll("[data-weight]")];
const fieldOf = (slider) => document.getElementById(slider.dataset.weight);
const weightOf = (slider) => Math.max(0, Number(fieldOf(slider).value) || 0);
let proportions = null; // Of the others, as a drag began, so that dragging back restores them.
let page = "";

function showWeights() {
  for (const slider of sliders) slider.value = weightOf(slider);
}

// The others share what is left in whole points, and the largest remainders take the odd ones.
function rebalance(moved) {
  const others = sliders.filter((slider) => slider !== moved);
  if (proportions?.moved !== moved) proportions = { moved, weights: others.map(weightOf) };
  const weights = proportions.weights.some(Boolean) ? proportions.weights : others.map(() => 1);
  const left = 100 - Number(moved.value);
  const sum = weights.reduce((a, b) => a + b);
  const exact = weights.map((weight) => (left * weight) / sum);
  const shares = exact.map(Math.floor);
  const odd = left - shares.reduce((a, b) => a + b);
  const byRemainder = [...exact.keys()].sort((a, b) => (exact[b] % 1) - (exact[a] % 1));
  for (const index of byRemainder.slice(0, odd)) shares[index] += 1;
  fieldOf(moved).value = moved.value;
  others.forEach((slider, index) => (fieldOf(slider).value = shares[index]));
}

for (const slider of sliders) slider.hidden = false;
showWeights();

form.addEventListener("input", ({ target }) => {
  if (target.name === "reason") return;
  if (target.dataset.weight) rebalance(target);
  else proportions = null;
  showWeights();
  page = "";
  form.dispatchEvent(new Event("edited"));
});

form.addEventListener("submit", (event) => {
  if (!event.submitter?.hasAttribute("data-turn")) return;
  event.preventDefault();
  page = event.submitter.value;
  form.dispatchEvent(new Event("turned"));
});

form.addEventListener("htmx:configRequest", ({ detail }) => (detail.parameters.page = page));

// Never leave an old preview up.
form.addEventListener("htmx:responseError", showFailure);
form.addEventListener("htmx:sendError", showFailure);

function showFailure() {
  document.getElementById("preview").textContent = form.dataset.failure;
}
