// Logs in with the link's key, and keeps the page up to date.
import { html } from "./dom.js";
import * as sections from "./sections.js";

const byId = (id) => document.getElementById(id);
const fragment = () => new URLSearchParams(location.hash.slice(1));
const drawn = new Map();
let fit = null;

async function get(path) {
  const response = await fetch(path, { headers: { Authorization: `Bearer ${localStorage.getItem("key")}` } });
  if (response.status === 401) document.querySelector("main").hidden = true;
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

// Only a section that has changed is drawn again, and what the reader has scrolled or opened stays so.
function draw(id, data) {
  const section = byId(id);
  const width = section.clientWidth - 32;
  const state = JSON.stringify([data, width]);
  if (drawn.get(id) === state) return;
  drawn.set(id, state);
  const scrolled = section.querySelector("ul")?.scrollTop;
  const opened = [...section.querySelectorAll("details")].map((details) => details.open);
  section.replaceChildren(html("div", {}, sections[id](data, width)));
  section.querySelector("ul")?.scrollTo(0, scrolled);
  section.querySelectorAll("details").forEach((details, i) => (details.open = opened[i]));
}

async function refresh() {
  if (fragment().has("key")) {
    localStorage.setItem("key", fragment().get("key"));
    history.replaceState(null, "", location.pathname);
  }
  let trouble = "";
  try {
    const overview = await get("overview.json");
    document.querySelector("main").hidden = false;
    byId("viewer").textContent = `${overview.viewer} · version ${overview.version}`;
    for (const id of ["owners", "jobs", "bandits"]) draw(id, overview[id]);
    const wanted = fragment().get("fit") ?? overview.jobs.find((job) => job.is_fit)?.id;
    if (wanted && wanted !== fit?.id) fit = await get(`fit.json?id=${encodeURIComponent(wanted)}`);
    draw("fit", fit);
  } catch (error) {
    trouble = error instanceof TypeError ? "The coordinator does not answer." : error.message;
  }
  byId("trouble").textContent = trouble;
  byId("trouble").hidden = trouble === "";
}

addEventListener("hashchange", async () => {
  await refresh();
  if (fragment().has("fit")) byId("fit").scrollIntoView({ block: "nearest" });
});

for (let first = true; ; first = false) {
  if (first || !document.hidden) await refresh();
  await new Promise((resolve) => setTimeout(resolve, 1000));
}
