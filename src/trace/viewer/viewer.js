// The page around the map: the lists, the detail of what is selected, the log, the call tree and the clock.
// A trace's text reaches the page only as text nodes, through `make`.
"use strict";
/* global readTrace, countUpTo, latest, createMap */

const HELP = [
  "Click a unit for its state and its reasons, or a trigger for why it did or did not fire.",
  "",
  "Space      play or pause",
  "\u2190 \u2192        a tick; with Shift, ten",
  "\u2191 \u2193        the previous or next line of the log",
  "Home End   the start, the end",
  "+ - 0      zoom; or use the wheel, and drag",
  "Esc        select nothing",
];
const LOG_PAGE = 500; // lines of the log that are on the page at once

/** @param {string} id */
const byId = id => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
const input = id => /** @type {HTMLInputElement} */ (byId(id));

/** @param {string} tag @param {string} className @param {...(string | Node)} children */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/** @param {string} text */
const small = text => make("small", "", text);

/** @param {string} className @param {() => void} onclick @param {...(string | Node)} children */
const button = (className, onclick, ...children) => Object.assign(make("button", className, ...children), {onclick});

// An indented line is dimmed, and a closing "yes" or "no" is coloured.
/** @param {string} line */
function lineOf(line) {
  const [text, answer = ""] = line.split(/(?<=:\s)(yes|no)$/);
  const indent = line.search(/\S|$/), element = make("p", indent ? "inner" : "", text, make("b", answer, answer));
  element.style.textIndent = `${indent + 2}ch hanging`;
  return element;
}

/** @param {string} verdict */
const wordFor = verdict => verdict === "refused" ? "did not fire" : verdict;

/** @param {Zone[]} zones */
function showProfile(zones) {
  const whole = zones.reduce((sum, [, depth, , total]) => depth ? sum : sum + total, 0);
  const parents = [byId("profile")];
  parents[0].append(zones.length ?
    make("div", "row", make("span", ""), ...["calls", "total ms", "self ms"].map(small)) : "No profile was recorded.");
  zones.forEach(([name, depth, calls, total, self], i) => {
    const isParent = zones[i + 1] && zones[i + 1][1] > depth;
    const title = make("span", "", name);
    const times = [total, self].map(ns => (ns / 1e6).toFixed(3));
    const row = make(isParent ? "summary" : "div", "row", title, ...[`${calls}`, ...times].map(small));
    title.style.paddingLeft = `${14 * depth}px`;
    row.style.setProperty("--share", `${100 * total / whole}%`);
    parents[depth + 1] = isParent ? Object.assign(make("details", "", row), {open: true}) : row;
    parents[depth].append(parents[depth + 1]);
  });
}

// Marks the slider where the story is told and where triggers fire.
/** @param {Trace} trace */
function showMarks({log, first, last}) {
  const canvas = /** @type {HTMLCanvasElement} */ (byId("marks"));
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  for (const [what, colour] of [["story", "#667184"], ["fired", "#6fdc98"]]) {
    pen.fillStyle = colour;
    for (const {tick, kind, outcome} of log) {
      if ((outcome || kind) === what) pen.fillRect((tick - first) / (last - first) * (canvas.width - 3), 0, 3, 1);
    }
  }
}

/** @param {Trace} trace */
function start(trace) {
  const {first, last} = trace;
  const story = trace.log.filter(entry => entry.kind === "story");
  const map = createMap(/** @type {HTMLCanvasElement} */ (byId("map")), trace, select);
  let tick = first, frame = 0;
  /** @type {Subject | undefined} */
  let chosen;
  /** @type {Verdict | undefined} The one that was clicked, since a tick may hold several. */
  let pinned;

  // ---- The lists ----

  /** @type {(() => void)[]} */
  const refreshers = [];

  /**
   * @param {string} id Of the list.
   * @param {() => void} onclick
   * @param {() => string[]} describe Gives the row's classes, name, status and any colour of its own.
   */
  function addRow(id, onclick, describe) {
    const row = byId(id).appendChild(button("", onclick, make("span", ""), small("")));
    let shown = "";
    refreshers.push(() => {
      const words = describe(), [classes, name, status, colour] = words;
      if (shown === (shown = JSON.stringify(words))) return;
      row.className = `row ${classes}`;
      row.children[0].textContent = name;
      row.children[1].textContent = status;
      row.style.setProperty("--dot", colour || null);
    });
  }

  /** @param {Subject} subject */
  const mark = subject => subject === chosen ? " chosen" : "";

  /** @param {Unit} unit */
  function statusOf(unit) {
    const look = latest(unit.looks, tick), life = latest(unit.healths, tick);
    if (!look) return "not yet";
    return look.state === "awake" && life && life.most ? `${life.health} / ${life.most}` : look.state;
  }

  for (const history of trace.objectives) {
    const end = history[history.length - 1].status;
    addRow("objectives", () => seek((history.find(each => each.status === end) || history[0]).tick), () => {
      const now = latest(history, tick), {title, remark, progress, goal} = now || history[0];
      const status = now ? now.status : "inactive";
      const standing = status === "active" && goal ? `${progress} / ${goal}` : status;
      return [status, remark ? `${title} (${remark})` : title, standing];
    });
  }
  for (const history of trace.triggers) {
    addRow("triggers", () => select(history), () => {
      const {verdict, firings} = latest(history, tick) || {verdict: "waiting", firings: 0};
      const status = firings ? "fired" : verdict;
      return [status + mark(history), history[0].name, wordFor(status) + (firings > 1 ? ` \u00d7${firings}` : "")];
    });
  }
  for (const unit of trace.units.filter(each => !each.looks[0].shape.endsWith("area"))) {
    addRow("units", () => select(unit), () => {
      const now = latest(unit.looks, tick), {name, colour} = now || unit.looks[0];
      return [(now ? now.state : "gone") + mark(unit), name, statusOf(unit), colour];
    });
  }

  // ---- What is selected ----

  /** @param {Unit} unit */
  function describeUnit(unit) {
    const look = latest(unit.looks, tick), move = latest(unit.moves, tick);
    const parts = [make("h1", "", (look || unit.looks[0] || {name: ""}).name,
                        small(statusOf(unit)), small(move ? `at ${move.x}, ${move.y}` : ""))];
    for (const [heading, notes] of unit.notes) {
      const note = latest(notes, tick);
      if (!note || !note.lines.length) continue;
      parts.push(make("h2", "", heading, small(`since tick ${note.tick}`)), ...note.lines.map(lineOf));
    }
    return parts;
  }

  /** @param {Verdict[]} history */
  function describeTrigger(history) {
    const at = pinned ? history.indexOf(pinned) : countUpTo(history, tick) - 1;
    const {name, verdict, lines} = history[at] || {name: history[0].name, verdict: "waiting", lines: []};
    /** @param {string} text @param {Verdict} [other] */
    const step = (text, other) =>
      Object.assign(button("", () => other && seek(other.tick, history, other), text), {disabled: !other});
    return [make("h1", verdict, name, small(wordFor(verdict))),
            step("\u2039 Earlier", history[at - 1]), step("Later \u203a", history[at + 1]),
            small(`${at + 1} of ${history.length}`), ...lines.map(lineOf)];
  }

  function showDetail() {
    const parts = !chosen ? HELP.map(lineOf) : "moves" in chosen ? describeUnit(chosen) : describeTrigger(chosen);
    const old = byId("detail"), fresh = make("div", "", ...parts);
    // Left alone while it is the same, so that its buttons can be clicked during play.
    if (!fresh.isEqualNode(old.firstChild)) old.replaceChildren(fresh);
  }

  // ---- The log ----

  let entries = trace.log, page = -1, told = -1;
  /** @type {HTMLElement[]} */
  let lines = [];

  /** @param {number} number */
  function turnTo(number) {
    page = number;
    lines = entries.slice(page * LOG_PAGE, (page + 1) * LOG_PAGE).map(entry => button(
      `row ${entry.kind} ${entry.outcome}`,
      () => {
        told = countUpTo(entries, entry.tick); // so that the log does not move from under the pointer
        dimLaterLines();
        seek(entry.tick, entry.subject, entry.verdict);
      },
      small(`${entry.tick}`), make("span", "", entry.text), small(wordFor(entry.outcome))));
    byId("log").replaceChildren(
      page ? button("", () => turnTo(page - 1), "Earlier lines") : "", ...lines,
      entries[(page + 1) * LOG_PAGE] ? button("", () => turnTo(page + 1), "Later lines") : "");
    byId("log").scrollTop = 0;
    dimLaterLines();
  }

  function dimLaterLines() {
    lines.forEach((line, i) => line.classList.toggle("later", page * LOG_PAGE + i >= told));
  }

  /** Keeps the latest line in view. */
  function showLog() {
    if (told === (told = countUpTo(entries, tick))) return;
    const log = byId("log"), at = Math.max(told - 1, 0);
    dimLaterLines();
    if (page !== Math.floor(at / LOG_PAGE)) turnTo(Math.floor(at / LOG_PAGE));
    if (entries.length) log.scrollTop = lines[at % LOG_PAGE].offsetTop - log.clientHeight * 0.7;
  }

  // ---- Time ----

  /** @param {number} to @param {Subject} [subject] @param {Verdict} [verdict] */
  function seek(to, subject = chosen, verdict) {
    tick = Math.min(Math.max(to, first), last);
    chosen = subject;
    pinned = verdict;
    input("slider").value = `${tick - first}`;
    byId("clock").textContent = `tick ${tick} of ${last}`;
    const said = latest(story, tick);
    byId("caption").hidden = !said || tick - said.tick > 3 * trace.rate;
    byId("caption").textContent = said ? said.text : "";
    refreshers.forEach(refresh => refresh());
    showDetail();
    showLog();
    map.show(tick, chosen);
  }

  /** @param {Subject} [subject] */
  function select(subject) {
    chosen = subject;
    seek(tick);
  }

  function playOrPause() {
    let then = performance.now(), owed = 0;
    /** @param {number} now */
    function advance(now) {
      owed += Math.max(now - then, 0) / 1000 * trace.rate * Number(input("speed").value);
      then = now;
      frame = requestAnimationFrame(advance);
      if (owed >= 1) seek(tick + Math.floor(owed));
      owed %= 1;
      if (tick === last) playOrPause();
    }
    cancelAnimationFrame(frame);
    frame = frame ? 0 : requestAnimationFrame(advance);
    if (frame && tick === last) seek(first);
    byId("play").textContent = frame ? "Pause" : "Play";
  }

  // ---- Controls ----

  /** @type {Object<string, (step: number) => void>} */
  const keys = {
    " ": playOrPause,
    ArrowLeft: step => seek(tick - step),
    ArrowRight: step => seek(tick + step),
    ArrowUp: () => seek((latest(entries, tick - 1) || {tick: first}).tick),
    ArrowDown: () => seek((entries[told] || {tick: last}).tick),
    Home: () => seek(first),
    End: () => seek(last),
    Escape: () => select(),
    "+": byId("closer").onclick = () => map.zoomBy(2),
    "=": () => map.zoomBy(2),
    "-": byId("farther").onclick = () => map.zoomBy(0.5),
    0: byId("fit").onclick = () => map.zoomBy(0),
  };
  document.onkeydown = event => {
    // A menu keeps its own keys, and a tick box or a branch of the call tree its space.
    const keepers = event.key === " " ? "select,summary,label *" : "select";
    const isKept = /** @type {Element} */ (event.target).matches(keepers);
    if (!keys[event.key] || isKept || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key](event.shiftKey ? 10 : 1);
  };
  byId("play").onclick = playOrPause;
  byId("speed").onchange = () => byId("play").focus();
  input("slider").max = `${last - first}`;
  input("slider").oninput = () => seek(first + Number(input("slider").value));
  byId("filters").onchange = () => {
    entries = trace.log.filter(entry => input(entry.kind).checked);
    page = told = -1;
    showLog();
  };
  const tabs = ["log", "profile"];
  for (const tab of tabs) {
    byId(`show-${tab}`).onclick = () => {
      for (const each of tabs) byId(each).hidden = !byId(`show-${each}`).classList.toggle("chosen", each === tab);
      byId("filters").hidden = tab !== "log";
      told = -1;
      showLog();
    };
  }

  document.title = byId("title").textContent = trace.title || "Replay";
  for (const list of document.querySelectorAll("nav div:empty")) /** @type {Element} */ (list.parentNode).remove();
  showProfile(trace.profile);
  showMarks(trace);
  seek(first);
}

addEventListener("DOMContentLoaded", () => {
  try {
    start(readTrace(`${byId("trace").textContent}`));
  } catch (error) {
    document.body.replaceChildren(make("nav", "", `This trace cannot be shown. ${error}`));
  }
});
