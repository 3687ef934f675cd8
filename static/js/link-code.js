// A survey link carries its code after the #. Take it out of the address and the history, and post it.

function openLink() {
  if (!location.hash) return;
  const field = document.getElementById("link-code");
  field.value = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  field.form.submit();
}

openLink();
addEventListener("hashchange", openLink);
