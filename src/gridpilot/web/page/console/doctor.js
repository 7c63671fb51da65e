// The findings of `gridpilot doctor`, problems first.

import { button, el, fill, hint, row, section } from "../core/dom.js";
import { icon } from "../core/icons.js";
import { socket } from "../core/socket.js";
import { counted } from "../core/words.js";
import { robot } from "./robot.js";

const NOTHING = { busy: true, at: null, findings: [] };

export function doctorSection() {
  let report = NOTHING;
  const [summary, age] = [el("span", { class: "summary" }), hint()];
  const list = el("ul", { class: "stack findings", "aria-label": "Findings" });
  const again = button("Check again", () => socket.request("doctor"), { icon: "restart" });
  const element = section("Doctor", list, row(again, age));
  element.firstChild.append(summary);
  element.open = false;
  let known = []; // the subjects of the last problems; a new one unfolds the section

  function show() {
    const findings = robot.isLive ? report.findings : [];
    const problems = findings.filter((each) => each.advice);
    fill(list, [...problems, ...findings.filter((each) => !each.advice)].map(item));
    const verdict = problems.length ? counted(problems.length, "problem") : "all is well";
    summary.textContent = findings.length ? verdict : robot.isLive ? "checking…" : "";
    summary.classList.toggle("problem", problems.length > 0);
    showAge();
  }

  function showAge() {
    const seconds = Math.max(Math.round(robot.clock - report.at), 0);
    const ago = seconds < 120 ? `${seconds} s` : `${Math.round(seconds / 60)} min`;
    age.textContent = !robot.isLive ? "" : report.busy ? "Checking…" : `Checked ${ago} ago`;
  }

  socket.on("open", () => {
    report = NOTHING;
  });
  socket.on("doctor", (news) => {
    report = news;
    const subjects = news.findings.filter((each) => each.advice).map((each) => each.subject);
    element.open ||= subjects.some((each) => each !== "status" && !known.includes(each));
    if (news.findings.length) known = subjects;
    show();
  });
  robot.addEventListener("change", show);
  setInterval(showAge, 1000);
  return element;
}

function item({ subject, seen, advice }) {
  const mark = el("span", { role: "img", "aria-label": advice ? "Problem" : "OK" });
  mark.append(icon(advice ? "warning" : "check"));
  const words = el("div", {}, el("b", {}, subject), " ", seen, advice ? hint(advice) : null);
  return el("li", { class: advice ? "problem" : "sound" }, mark, words);
}
