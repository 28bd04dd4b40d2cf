// Copies commands, and gives orders through the API. The token goes in a header that only this
// script sets, so no other site can make a browser give an order.
const api = new URL(new URL("../api/v1/", import.meta.url).pathname, location.origin);
const dialog = document.getElementById("order");
const form = dialog.querySelector("form");
const problem = document.getElementById("order-error");
const go = document.getElementById("order-go");
const orders = {
  pause: { verb: "Pause", title: ({ repo }) => `Pause landings in ${repo}`, fields: ["reason", "for"] },
  resume: { verb: "Resume", title: ({ repo }) => `Resume landings in ${repo}`, fields: [] },
  cancel: { verb: "Withdraw it", title: ({ epic }) => `Withdraw every open READY of ${epic}`, fields: ["reason"] },
};
let asked;

// Browsers offer the clipboard's API only over HTTPS and on loopback, so this copies a selection.
function copy(button) {
  getSelection().selectAllChildren(button.previousElementSibling);
  if (document.execCommand("copy")) button.textContent = "Copied";
}

function ask(button) {
  asked = { ...button.dataset };
  const order = orders[asked.order];
  form.reset();
  document.getElementById("order-title").textContent = order.title(asked);
  for (const name of ["reason", "for"]) form.elements[name].parentElement.hidden = !order.fields.includes(name);
  form.elements.token.value = sessionStorage.getItem("token") ?? "";
  go.textContent = order.verb;
  problem.textContent = "";
  dialog.showModal();
}

async function give() {
  const token = form.elements.token.value.trim();
  const body = { repo: asked.repo, epic: asked.epic };
  for (const name of orders[asked.order].fields) body[name] = form.elements[name].value.trim();
  const reply = await fetch(new URL(asked.order, api), {
    method: "POST",
    headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
    body: JSON.stringify(body),
    redirect: "error",
  });
  if (reply.status === 403) sessionStorage.removeItem("token");
  if (!reply.ok) throw new Error(`landbot refused: ${(await reply.json()).error}.`);
  sessionStorage.setItem("token", token);
  dialog.close();
  document.dispatchEvent(new Event("ordered"));
}

document.addEventListener("click", ({ target }) => {
  if (target.matches(".copy")) copy(target);
  else if (target.matches("[data-order]")) ask(target);
  else if (target.id === "order-back") dialog.close();
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  give().catch((error) => (problem.textContent = error.message));
});
document.documentElement.classList.add("scripted");
