// A survey link carries its code after the #. Take it out of the address and the history, and post it.
// The tab remembers the code until the page of thanks, since some browsers reload a form without sending it again.

const field = document.getElementById("link-code");

function openLink() {
  if (!location.hash || document.getElementById(location.hash.slice(1))) return;
  // A link opened over another's form changes only the #, so ask for the first page afresh.
  if (!field) return location.assign(`?${location.hash}`);
  field.value = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  field.form.querySelector("button").click();
}

try {
  if (field) {
    field.value = field.value || sessionStorage.getItem(field.id) || "";
    field.form.addEventListener("submit", () => sessionStorage.setItem(field.id, field.value));
  } else if (!document.getElementById("answers")) {
    sessionStorage.removeItem("link-code");
  }
} catch (error) {
  // Storage may be switched off. The link works without it.
}

openLink();
addEventListener("hashchange", openLink);
