// Each function gives the content of one section of the page.
import { counted, figure, html } from "./dom.js";
import { linePlot, termPlot } from "./plots.js";

const faint = (...text) => html("p", { class: "faint" }, text);
const row = (left, state) => html("div", { class: "row" }, left, html("span", { class: `state ${state}` }, state));

export function owners(all) {
  const urgency = (owner) => 2 * !owner.online + (owner.warning !== "");
  return [
    html("h2", {}, `Owners: ${figure(all.filter((owner) => owner.online).length)} of ${figure(all.length)} online`),
    all.length === 0 && faint("Invite one with `covey invite NAME`."),
    html("ul", {}, [...all].sort((a, b) => urgency(b) - urgency(a)).map((owner) => html("li", {},
      row(html("strong", {}, owner.name), owner.online ? "online" : "offline"),
      faint([owner.version && `version ${owner.version}`, owner.policy && `policy ${owner.policy}`,
        !owner.online && `last contact ${owner.last_contact} UTC`].filter(Boolean).join(" · ")),
      owner.warning && html("p", { class: "warning" }, owner.warning)))),
  ];
}

export function jobs(all) {
  return [
    html("h2", {}, "Jobs"),
    all.length === 0 && faint("None yet."),
    html("ul", {}, all.map((job) => html("li", {},
      row(html(job.is_fit ? "a" : "span", job.is_fit ? { href: `#fit=${job.id}` } : {}, html("code", {}, job.what)), job.state),
      faint(`job ${job.id} · ${job.analyst} · ${job.began} UTC · ${figure(job.seconds, 2)} s`),
      job.state === "running" && html("progress", job.asked > 0 ? { value: job.answered, max: job.asked } : {}),
      job.detail && html("p", { class: `message ${job.state}` }, job.detail)))),
  ];
}

export function fit(shown, width) {
  if (!shown) return [html("h2", {}, "Fit"), faint("None has finished yet.")];
  const hasIntervals = shown.terms.some((term) => term.low !== null);
  const measure = shown.is_machine ? "relative loss" : "relative gradient";
  return [
    html("h2", {}, `Fit ${shown.id}`),
    html("code", {}, shown.formula),
    faint(`${counted(shown.rows, "row")} at ${counted(shown.owners, "owner")}`, shown.r_squared !== null && ` · R² ${figure(shown.r_squared)}`),
    shown.notes.map((note) => html("p", { class: "warning" }, note)),
    html("h3", {}, hasIntervals ? "Coefficients, with 95% intervals" : "Coefficients"),
    termPlot(shown.terms),
    html("h3", {}, "Convergence"),
    faint(shown.iterations + shown.convergence.length === 0 ? "Solved directly, with no iterations." : `Converged in ${counted(shown.iterations, "step")}.`),
    linePlot([shown.convergence.map(([step, error]) => [step, Math.max(error, 1e-17)])],
      { label: `${measure}, by step`, width, logY: !shown.is_machine }),
    linePlot([shown.validation], { label: "cross-validated error, by penalty", width, logX: true }),
  ];
}

// The mean reward between marks, in at most 40 stretches of equal length, and the mean so far.
function rewardCurves(bandit) {
  const marks = [...bandit.marks, bandit].filter((mark) => mark.pulls > 0);
  const recent = [];
  let last = { pulls: 0, reward: 0 };
  for (const mark of marks) {
    if (mark.pulls - last.pulls < bandit.pulls / 40) continue;
    recent.push([mark.pulls, (mark.reward - last.reward) / (mark.pulls - last.pulls)]);
    last = mark;
  }
  return [recent, marks.map((mark) => [mark.pulls, mark.reward / mark.pulls])];
}

function syncs(bandit) {
  const latest = bandit.marks.map((mark, i) => ({ ...mark, added: mark.pulls - (bandit.marks[i - 1]?.pulls ?? 0) })).slice(-5).reverse();
  return [
    html("h3", {}, `${counted(bandit.syncs, "sync")}, and ${figure(bandit.failed_syncs)} that did not go through`),
    bandit.last_failure && html("details", {}, html("summary", { class: "warning" }, "Why the last one did not"), html("p", { class: "message" }, bandit.last_failure)),
    latest.map((mark) => faint(`${mark.time} UTC · ${counted(Math.round(mark.added), "pull")} from ${counted(mark.devices, "device")}`)),
  ];
}

export function bandits(all, width) {
  return [
    html("h2", {}, "Bandits"),
    all.length === 0 && faint("None yet."),
    all.map((bandit) => html("article", {},
      row(html("strong", {}, bandit.name), bandit.paused ? "paused" : "running"),
      html("code", {}, bandit.features),
      faint(`${bandit.mode} mode · ${counted(bandit.pulls, "pull")} · total reward ${figure(bandit.reward)}`),
      linePlot(rewardCurves(bandit), { label: "mean reward by pulls: recent, and in grey so far", width }),
      bandit.mode === "local" && syncs(bandit))),
  ];
}
