// Behaviour that any page can ask for with an attribute.

export function complain(text) {
  const notice = Object.assign(document.createElement("p"), { className: "notice error", textContent: text });
  document.getElementById("messages")?.replaceChildren(notice);
  notice.scrollIntoView({ block: "nearest" });
}

export const csrfHeaders = () => JSON.parse(document.body.getAttribute("hx-headers"));

document.addEventListener("click", ({ target }) => {
  if (!target.closest("[data-switch-theme]")) return;
  const theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  localStorage.setItem("theme", (document.documentElement.dataset.theme = theme));
  document.dispatchEvent(new Event("theme-changed"));
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-submit]")) target.form.requestSubmit();
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  const cause = new DOMParser().parseFromString(xhr.responseText, "text/html").getElementById("cause");
  complain(cause?.textContent ?? `The server answered ${xhr.status} ${xhr.statusText}.`);
});
document.addEventListener("htmx:sendError", () => complain("The server cannot be reached. Is it still running?"));
