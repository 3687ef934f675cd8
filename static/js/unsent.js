// A form that is sent after its session has ended waits in this tab, and is offered again to the same person.

(() => {
  const KEY = "unsent";
  const TOKEN = "csrfmiddlewaretoken";
  const OFFER = "/unsent/";
  const person = document.body.dataset.person;

  function keep({ target: form, submitter, defaultPrevented }) {
    if (defaultPrevented) return;
    sessionStorage.removeItem(KEY);
    const data = new FormData(form);
    const hasFile = [...data.values()].some((value) => value.name);
    if (!data.has(TOKEN) || hasFile || form.matches("[data-sign-out]") || form.querySelector("[type=password]")) return;
    if (submitter && submitter.name) data.append(submitter.name, submitter.value);
    const fields = [...data].filter(([name, value]) => name !== TOKEN && typeof value === "string");
    const action = (submitter && submitter.getAttribute("formaction")) || form.getAttribute("action") || "";
    const title = document.querySelector("h1").textContent;
    sessionStorage[KEY] = JSON.stringify({ person, title, fields, action: new URL(action, location.href).href });
  }

  function offer(form, kept, forget) {
    form.addEventListener("submit", () => (sessionStorage[KEY] = JSON.stringify({ ...kept, waitsAt: "" })));
    form.querySelector("a").addEventListener("click", forget);
    form.action = kept.action;
    form.querySelector("[data-title]").textContent = kept.title;
    form.hidden = false;
    document.getElementById("not-kept").remove();
    for (const [name, value] of kept.fields) form.append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
  }

  try {
    const form = document.getElementById(KEY);
    const kept = JSON.parse(sessionStorage[KEY] || "{}");
    const forget = () => sessionStorage.removeItem(KEY);
    const next = new URLSearchParams(location.search).get("next") || "";
    // Once the server has turned it away, it waits until it is sent or discarded, wherever the person goes first.
    if (kept.person && !kept.waitsAt && (form || next.startsWith(OFFER))) {
      sessionStorage[KEY] = JSON.stringify({ ...kept, waitsAt: form ? OFFER : next });
    }
    if (!person) return;
    if (kept.person !== person) forget();
    else if (form) offer(form, kept, forget);
    else if (kept.waitsAt) location.replace(kept.waitsAt);
    else forget();
    if (!form) document.addEventListener("submit", keep);
  } catch (error) {
    // Storage may be switched off. The page then says that the form must be sent again.
  }

  // A page that updates itself says when it no longer can, and goes on after a sign-in in another tab.
  document.addEventListener("htmx:configRequest", ({ detail }) => {
    const token = document.cookie.match(/(?:^|; )csrftoken=(\w+)/);
    if (token && detail.verb === "post") detail.parameters[TOKEN] = token[1];
  });
  document.addEventListener("htmx:afterRequest", ({ detail: { xhr } }) => {
    const note = document.querySelector(".session-ended");
    if (xhr.status === 401 && !note) document.querySelector("main").insertAdjacentHTML("afterbegin", xhr.responseText);
    if (xhr.status === 200 && note) note.remove();
  });
})();
