// Send files that are dropped anywhere on the page, or chosen, in one request with its progress shown.
import { complain, csrfHeaders } from "../page.js";

const zone = () => document.querySelector("[data-drop]");
const megabytes = (bytes) => `${(bytes / 2 ** 20).toLocaleString("en", { maximumFractionDigits: 1 })} MB`;
const carriesFiles = (event) => zone() && event.dataTransfer.types.includes("Files");
const CUT_OFF = "The upload was cut off, so nothing was kept. The server may have stopped, or have no room for it.";
let request;

async function filesUnder(entry) {
  if (entry.isFile) return [await new Promise((resolve, reject) => entry.file(resolve, reject))];
  const [reader, entries] = [entry.createReader(), []];
  // A folder is listed a hundred entries at a time.
  for (let more; (more = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) entries.push(...more);
  return (await Promise.all(entries.filter(({ name }) => !name.startsWith(".")).map(filesUnder))).flat();
}

function send(files) {
  if (request) return complain("Wait for this upload to end before you start another.");
  if (!files.length) return complain("There is no file in what you gave.");
  const [form, body] = [zone(), new FormData()];
  const sending = form.querySelector("[data-sending]");
  const [bar, words, cancel] = sending.children;
  body.append("source", form.elements.source?.value ?? "");
  body.append("modified", files.map((file) => Math.floor(file.lastModified / 1000)).join(" "));
  for (const file of files) body.append("files", file, file.name);

  request = new XMLHttpRequest(); // fetch cannot report on what it sends
  request.open("POST", form.action);
  for (const header of Object.entries(csrfHeaders())) request.setRequestHeader(...header);
  request.upload.onprogress = ({ loaded, total }) => {
    bar.value = loaded / total;
    const what = files.length > 1 ? `${files.length.toLocaleString("en")} files` : files[0].name;
    words.textContent = loaded < total ? `Uploading ${what}: ${megabytes(loaded)} of ${megabytes(total)}` : `Storing ${what}`;
    cancel.hidden = loaded === total;
  };
  request.onloadend = ({ target: { status, responseText, responseURL } }) => {
    [request, sending.hidden] = [null, true];
    if (status === 200) return location.assign(responseURL);
    const cause = new DOMParser().parseFromString(responseText, "text/html").getElementById("cause");
    complain(cause?.textContent ?? (status ? `The server answered ${status}, and kept nothing.` : CUT_OFF));
  };
  cancel.onclick = () => {
    request.abort();
    complain("You cancelled the upload. Nothing was kept.");
  };
  sending.hidden = false;
  request.send(body);
}

document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-drop] [type=file]")) return;
  send([...target.files].filter(({ webkitRelativePath }) => !webkitRelativePath.includes("/.")));
  target.value = "";
});

document.addEventListener("dragover", (event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  zone().classList.add("over");
});
document.addEventListener("dragleave", ({ relatedTarget }) => relatedTarget || zone()?.classList.remove("over"));
document.addEventListener("drop", (event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  zone().classList.remove("over");
  const dropped = [...event.dataTransfer.items].filter(({ kind }) => kind === "file").map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesUnder(entry) : [item.getAsFile()];
  });
  Promise.all(dropped).then((found) => send(found.flat()), (error) => complain(`The folder cannot be read: ${error.message}`));
});

addEventListener("beforeunload", (event) => request && event.preventDefault());
