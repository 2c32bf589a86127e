// The server lays every turn out. This sends messages, and keeps the page in step with it.
const $ = (selector) => document.querySelector(selector);
const [box, chooser, log, main, notice] = ["textarea", "[type=file]", "#turns", "main", "#notice"].map($);
const limit = document.body.dataset.limitMb * 2 ** 20;
const shown = new Map();
let sending = Promise.resolve();
let uploads = 0;

function tell(name) {
  notice.textContent = name ? notice.dataset[name] : "";
  notice.className = name === "sending" ? "" : "problem";
}

// One at a time, so that a question cannot overtake the file that it is about.
function send(message, files = []) {
  sending = sending.then(() => post(message, files));
  return sending;
}

async function post(message, files) {
  const now = new Date();
  const day = new Date(now - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
  const announced = files.map(({ name, size }) => ({ name, size }));
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const body = new FormData();
  body.append("message", JSON.stringify({ ...message, day, zone, files: announced }));
  for (const file of files) body.append("file", file.size > limit ? new Blob() : file, "file");
  tell(files.length ? "sending" : "");
  const response = await fetch(`/chat/messages${location.search}`, { method: "POST", body }).catch(
    () => null,
  );
  tell(response?.ok ? "" : response?.status === 403 ? "restarted" : "unsent");
  if (response?.status === 507) notice.append(" ", await response.text());
  return response?.ok;
}

async function upload(files) {
  if (!files.length) return;
  box.focus();
  uploads++;
  await send({}, files);
  uploads--;
}

async function ask() {
  const text = box.value.trim();
  if (!text) return;
  box.value = "";
  // If its file did not arrive, the question would be answered from an earlier one.
  const hasFiles = !uploads || (await sending);
  if (!(hasFiles && (await send({ text })))) box.value = `${text}\n${box.value}`.trim();
}

function show({ turns, files }) {
  const wasAtEnd = main.scrollHeight - main.scrollTop - main.clientHeight < 120;
  const [keys, count] = [new Set(turns.map(([key]) => key)), shown.size];
  for (const [key, { element }] of shown) {
    if (keys.has(key)) continue;
    element.remove();
    shown.delete(key);
  }
  const changed = turns.filter(([key, html]) => html && html !== shown.get(key)?.html);
  const isNew = changed.some(([key]) => !shown.has(key));
  const elements = changed.map(([key, html]) => place(key, html));
  $("#files").textContent = files.join(", ");
  $("#files").hidden = !files.length;
  $("#welcome").hidden = files.length > 0 || Boolean($(".step"));
  if (elements.length && (isNew || wasAtEnd)) reveal(count ? elements[0] : elements.at(-1));
}

function place(key, html) {
  const element = document.createRange().createContextualFragment(html).firstElementChild;
  for (const link of element.querySelectorAll("a")) link.search = location.search;
  if (shown.has(key)) shown.get(key).element.replaceWith(element);
  else log.append(element);
  shown.set(key, { element, html });
  return element;
}

// A turn is read from its start, and charts have no height until they are decoded.
async function reveal(element) {
  await Promise.allSettled([...log.querySelectorAll("img")].map((image) => image.decode()));
  element.scrollIntoView({ block: "start" });
}

function connect() {
  const socket = new WebSocket(`ws://${location.host}/chat/turns${location.search}`);
  socket.onopen = () => tell("");
  socket.onmessage = (event) => show(JSON.parse(event.data));
  socket.onclose = async () => {
    const page = await fetch(location.href, { method: "HEAD" }).catch(() => null);
    if (page?.status === 403) return tell("restarted");
    tell("lost");
    setTimeout(connect, 1000);
  };
}

function decide(control, decision) {
  const choices = control.closest(".decide");
  const text = decision === "change" ? choices.querySelector("input").value.trim() : "";
  if (decision === "change" && !text) return choices.querySelector("input").focus();
  send({ ...choices.dataset, decision, text });
  box.focus();
}

// In Japanese or Korean, Enter also confirms a word; Safari shows that only by the key code.
function isEnter(event) {
  return event.key === "Enter" && !event.shiftKey && !event.isComposing && event.keyCode !== 229;
}

function filledIn(form) {
  const values = (type, property) =>
    Object.fromEntries([...form.querySelectorAll(`[type=${type}]`)].map((x) => [x.name, x[property]]));
  return form && { ticks: values("checkbox", "checked"), boxes: values("text", "value") };
}

function press(button) {
  if (button.dataset.decide) return decide(button, button.dataset.decide);
  const { say, epoch, act, about, choose, confirm: warning } = button.dataset;
  if (choose !== undefined) return chooser.click();
  if (warning && $(".answer") && !confirm(warning)) return;
  if (say || act) send({ text: say, epoch, act, about, ...filledIn(button.closest(".form")) });
  // The button may be about to go. On a touch screen, the keyboard would cover the reply.
  if (matchMedia("(pointer: fine)").matches) box.focus();
}

document.addEventListener("click", ({ target, detail: clicks }) => {
  if (target.matches("button") && clicks < 2) press(target);
});
chooser.addEventListener("change", () => {
  upload([...chooser.files]);
  chooser.value = "";
});
$("form").addEventListener("submit", (event) => {
  event.preventDefault();
  ask();
});
box.addEventListener("keydown", (event) => {
  if (!isEnter(event)) return;
  event.preventDefault();
  ask();
});
log.addEventListener("keydown", (event) => {
  if (!(isEnter(event) && event.target.matches("[type=text]"))) return;
  event.preventDefault();
  press([...event.target.closest("div").querySelectorAll("button")].at(-1));
});
document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dropping");
});
document.addEventListener("dragleave", () => document.body.classList.remove("dropping"));
document.addEventListener("drop", (event) => {
  document.body.classList.remove("dropping");
  const { files, items } = event.dataTransfer;
  if (!files.length) return;
  event.preventDefault();
  if ([...items].some((item) => item.webkitGetAsEntry()?.isDirectory)) tell("folder");
  else upload([...files]);
});
connect();
