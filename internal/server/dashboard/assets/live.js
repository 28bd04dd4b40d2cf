// Keeps the page current. It fetches the page again and changes only the nodes that differ, so
// that focus, scroll, selected text and opened sections stay as the reader left them.
const interval = 2000;
const patience = 15000;
const button = document.getElementById("live");
const content = document.getElementById("content");
// The page may have been opened with the token in its address, which fetch does not take.
const here = location.origin + location.pathname + location.search;
let frozen = false;
let seen = new Date();

const keyOf = (node) => `${node.nodeName} ${node.id || node.dataset?.key || ""}`;

function patch(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  for (const name of old.getAttributeNames()) {
    if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  const spare = Map.groupBy(old.childNodes, keyOf);
  const children = [...fresh.childNodes].map((child) => {
    const kept = spare.get(keyOf(child))?.shift();
    if (kept) patch(kept, child);
    return kept ?? child;
  });
  for (const gone of [...spare.values()].flat()) gone.remove();
  arrange(old, children);
}

// arrange puts the children in order. A moved element loses its focus and scroll, so the others
// move around the one that has the focus, and text moves rather than an element.
function arrange(parent, children) {
  let next = parent.firstChild;
  for (const child of children) {
    const upNext = child === next || (next?.nodeType === Node.TEXT_NODE && next.nextElementSibling === child);
    if (upNext || child.contains(document.activeElement)) next = child.nextSibling;
    else parent.insertBefore(child, next);
  }
}

function show(state, text, hint) {
  button.className = state;
  button.title = hint;
  if (button.textContent !== text) button.textContent = text;
}

function showMode() {
  if (frozen) show("frozen", "Frozen", "Press to follow changes again");
  else show("", "Live", "Press to stop this page from changing");
}

async function refresh() {
  try {
    const reply = await fetch(here, { headers: { Accept: "text/html" }, redirect: "error", signal: AbortSignal.timeout(patience) });
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    if (!reply.ok) throw new Error(`landbot answered ${reply.status}`);
    if (frozen) return;
    patch(content, page.getElementById("content"));
    document.title = page.title;
    seen = new Date();
    showMode();
  } catch (error) {
    if (!frozen) show("stale", `Not updated since ${seen.toISOString().slice(11, 19)} UTC`, `${error.message}. Still trying.`);
  }
}

button.addEventListener("click", () => {
  frozen = !frozen;
  showMode();
});
document.addEventListener("ordered", refresh);
button.hidden = false;
showMode();

async function follow() {
  if (!frozen && !document.hidden) await refresh();
  setTimeout(follow, interval);
}
setTimeout(follow, interval);
