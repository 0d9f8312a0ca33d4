// The viewer's user interface around the map: the lists, the detail panel, the log, the call tree and playback.
// Text from a trace enters the page only as text nodes, so it is never parsed as HTML.
"use strict";
/* global readTrace, countUpTo, latest, createMap, isArea */

const HELP = [
  "Click a unit for its state and its reasons, or a trigger for why it did or did not fire.",
  "",
  "Space      play or pause",
  "\u2190 \u2192        a tick; with Shift, ten",
  "\u2191 \u2193        the previous or next line of the log",
  "Home End   the start, the end",
  "+ - 0      zoom; or use the wheel, and drag",
  "Esc        clear the selection",
];
const LOG_PAGE_SIZE = 500; // in lines
const CAPTION_SECONDS = 3; // for which a story message stays on the map

/** @param {string} id */
const byId = id => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
const inputById = id => /** @type {HTMLInputElement} */ (byId(id));

/** @param {string} tag @param {string} className @param {...(string | Node)} children */
function createElement(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/** @param {string} text */
const small = text => createElement("small", "", text);

/** @param {string} className @param {() => void} onclick @param {...(string | Node)} children */
const button = (className, onclick, ...children) =>
  Object.assign(createElement("button", className, ...children), {onclick});

// An indented line is dimmed, and a closing "yes" or "no" is coloured.
/** @param {string} line */
function formatLine(line) {
  const [text, answer = ""] = line.split(/(?<=: )(yes|no)$/);
  const indent = line.search(/\S|$/);
  const element = createElement("p", indent ? "inner" : "", text, createElement("b", answer, answer));
  element.style.textIndent = `${indent + 2}ch hanging`;
  return element;
}

/** @param {string} verdict */
const verdictLabel = verdict => verdict === "refused" ? "did not fire" : verdict;

/** @param {Zone[]} zones */
function showProfile(zones) {
  const totalOfRoots = zones.reduce((sum, [, depth, , total]) => depth ? sum : sum + total, 0);
  const parents = [byId("profile")]; // by depth, the element that receives a zone
  const header = createElement("div", "row", createElement("span", ""), ...["calls", "total ms", "self ms"].map(small));
  parents[0].append(zones.length ? header : "No profile was recorded.");
  zones.forEach(([name, depth, calls, total, self], i) => {
    const isParent = zones[i + 1] && zones[i + 1][1] > depth;
    const title = createElement("span", "", name);
    const times = [total, self].map(ns => (ns / 1e6).toFixed(3));
    const row = createElement(isParent ? "summary" : "div", "row", title, ...[`${calls}`, ...times].map(small));
    title.style.paddingLeft = `${14 * depth}px`;
    row.style.setProperty("--share", `${100 * total / totalOfRoots}%`);
    parents[depth + 1] = isParent ? Object.assign(createElement("details", "", row), {open: true}) : row;
    parents[depth].append(parents[depth + 1]);
  });
}

// Marks the ticks of story messages and of fired triggers above the slider.
/** @param {Trace} trace */
function drawSliderMarks({log, firstTick, lastTick}) {
  const MARK_WIDTH = 3;
  const canvas = /** @type {HTMLCanvasElement} */ (byId("marks"));
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  for (const [markedKind, colour] of [["story", "#667184"], ["fired", "#6fdc98"]]) {
    context.fillStyle = colour;
    for (const {tick, kind, outcome} of log) {
      const fraction = (tick - firstTick) / (lastTick - firstTick);
      if ((outcome || kind) === markedKind) context.fillRect(fraction * (canvas.width - MARK_WIDTH), 0, MARK_WIDTH, 1);
    }
  }
}

/** @param {Trace} trace */
function start(trace) {
  const {firstTick, lastTick} = trace;
  const story = trace.log.filter(entry => entry.kind === "story");
  const map = createMap(/** @type {HTMLCanvasElement} */ (byId("map")), trace, select);
  let tick = firstTick, animationFrame = 0; // the frame request is 0 while paused
  /** @type {Selectable | undefined} */
  let selected;
  /** @type {Verdict | undefined} A trigger may have several verdicts in one tick. */
  let clickedVerdict;

  // ---- The lists ----

  /** @type {(() => void)[]} Each brings one row up to date with `tick`. */
  const refreshers = [];

  /**
   * @param {string} id Of the list.
   * @param {() => void} onclick
   * @param {() => string[]} describe Returns the row's classes, name, status and optional colour.
   */
  function addRow(id, onclick, describe) {
    const row = byId(id).appendChild(button("", onclick, createElement("span", ""), small("")));
    let shownKey = "";
    refreshers.push(() => {
      const description = describe(), key = JSON.stringify(description);
      if (key === shownKey) return;
      shownKey = key;
      const [classes, name, status, colour] = description;
      row.className = `row ${classes}`;
      row.children[0].textContent = name;
      row.children[1].textContent = status;
      row.style.setProperty("--dot", colour || null);
    });
  }

  /** @param {Selectable} subject */
  const selectedClass = subject => subject === selected ? " selected" : "";

  /** @param {Unit} unit */
  function unitStatus(unit) {
    const appearance = latest(unit.appearances, tick);
    if (!appearance) return "not yet";
    const {health, maxHealth} = latest(unit.healths, tick) || {health: 0, maxHealth: 0};
    return appearance.state === "awake" && maxHealth ? `${health} / ${maxHealth}` : appearance.state;
  }

  for (const history of trace.objectives) {
    const finalStatus = history[history.length - 1].status;
    const firstWithFinalStatus = history.find(({status}) => status === finalStatus) || history[0];
    addRow("objectives", () => seek(firstWithFinalStatus.tick), () => {
      const current = latest(history, tick), {title, remark, progress, goal} = current || history[0];
      const status = current ? current.status : "inactive";
      const statusText = status === "active" && goal ? `${progress} / ${goal}` : status;
      return [status, remark ? `${title} (${remark})` : title, statusText];
    });
  }
  for (const history of trace.triggers) {
    addRow("triggers", () => select(history), () => {
      const {verdict, firings} = latest(history, tick) || {verdict: "waiting", firings: 0};
      const status = firings ? "fired" : verdict;
      const times = firings > 1 ? ` \u00d7${firings}` : "";
      return [status + selectedClass(history), history[0].name, verdictLabel(status) + times];
    });
  }
  for (const unit of trace.units.filter(({appearances}) => !isArea(appearances[0]))) {
    addRow("units", () => select(unit), () => {
      const current = latest(unit.appearances, tick), {name, colour} = current || unit.appearances[0];
      return [(current ? current.state : "gone") + selectedClass(unit), name, unitStatus(unit), colour];
    });
  }

  // ---- The detail panel ----

  /** @param {Unit} unit */
  function describeUnit(unit) {
    const appearance = latest(unit.appearances, tick), move = latest(unit.moves, tick);
    const {name} = appearance || unit.appearances[0] || {name: ""};
    const position = move ? `at ${move.x}, ${move.y}` : "";
    const parts = [createElement("h1", "", name, small(unitStatus(unit)), small(position))];
    for (const [heading, notes] of unit.notes) {
      const note = latest(notes, tick);
      if (!note || !note.lines.length) continue;
      parts.push(createElement("h2", "", heading, small(`since tick ${note.tick}`)), ...note.lines.map(formatLine));
    }
    return parts;
  }

  /** @param {Verdict[]} history */
  function describeTrigger(history) {
    const index = clickedVerdict ? history.indexOf(clickedVerdict) : countUpTo(history, tick) - 1;
    const {name, verdict, lines} = history[index] || {name: history[0].name, verdict: "waiting", lines: []};
    /** @param {string} text @param {Verdict} [other] */
    const stepButton = (text, other) =>
      Object.assign(button("", () => other && seek(other.tick, history, other), text), {disabled: !other});
    return [createElement("h1", verdict, name, small(verdictLabel(verdict))),
            stepButton("\u2039 Earlier", history[index - 1]), stepButton("Later \u203a", history[index + 1]),
            small(`${index + 1} of ${history.length}`), ...lines.map(formatLine)];
  }

  function describeSelection() {
    if (!selected) return HELP.map(formatLine);
    return "moves" in selected ? describeUnit(selected) : describeTrigger(selected);
  }

  function showDetail() {
    const panel = byId("detail"), content = createElement("div", "", ...describeSelection());
    // Unchanged content is not replaced, so that its buttons can be clicked during playback.
    if (!content.isEqualNode(panel.firstChild)) panel.replaceChildren(content);
  }

  // ---- The log ----

  // `pastCount` counts the entries at or before `tick`. A value of -1 forces a refresh.
  let entries = trace.log, page = -1, pastCount = -1;
  /** @type {HTMLElement[]} */
  let lines = [];

  /** @param {number} index */
  function showLogPage(index) {
    page = index;
    lines = entries.slice(page * LOG_PAGE_SIZE, (page + 1) * LOG_PAGE_SIZE).map(entry => button(
      `row ${entry.kind} ${entry.outcome}`,
      () => {
        pastCount = countUpTo(entries, entry.tick); // so that showLog does not scroll under the pointer
        dimLaterLines();
        seek(entry.tick, entry.subject, entry.verdict);
      },
      small(`${entry.tick}`), createElement("span", "", entry.text), small(verdictLabel(entry.outcome))));
    byId("log").replaceChildren(
      page ? button("", () => showLogPage(page - 1), "Earlier lines") : "", ...lines,
      entries[(page + 1) * LOG_PAGE_SIZE] ? button("", () => showLogPage(page + 1), "Later lines") : "");
    byId("log").scrollTop = 0;
    dimLaterLines();
  }

  function dimLaterLines() {
    lines.forEach((line, i) => line.classList.toggle("later", page * LOG_PAGE_SIZE + i >= pastCount));
  }

  /** Keeps the latest line in view. */
  function showLog() {
    const count = countUpTo(entries, tick);
    if (count === pastCount) return;
    pastCount = count;
    const log = byId("log"), index = Math.max(pastCount - 1, 0);
    dimLaterLines();
    const latestPage = Math.floor(index / LOG_PAGE_SIZE);
    if (page !== latestPage) showLogPage(latestPage);
    if (entries.length) log.scrollTop = lines[index % LOG_PAGE_SIZE].offsetTop - log.clientHeight * 0.7;
  }

  // ---- Playback ----

  /** @param {number} newTick @param {Selectable} [subject] @param {Verdict} [verdict] */
  function seek(newTick, subject = selected, verdict) {
    tick = Math.min(Math.max(newTick, firstTick), lastTick);
    selected = subject;
    clickedVerdict = verdict;
    inputById("slider").value = `${tick - firstTick}`;
    byId("clock").textContent = `tick ${tick} of ${lastTick}`;
    const storyEntry = latest(story, tick);
    byId("caption").hidden = !storyEntry || tick - storyEntry.tick > CAPTION_SECONDS * trace.ticksPerSecond;
    byId("caption").textContent = storyEntry ? storyEntry.text : "";
    refreshers.forEach(refresh => refresh());
    showDetail();
    showLog();
    map.show(tick, selected);
  }

  /** @param {Selectable} [subject] */
  function select(subject) {
    selected = subject;
    seek(tick);
  }

  function playOrPause() {
    let previousTime = performance.now(), pendingTicks = 0;
    /** @param {number} now */
    function advance(now) {
      const seconds = Math.max(now - previousTime, 0) / 1000;
      pendingTicks += seconds * trace.ticksPerSecond * Number(inputById("speed").value);
      previousTime = now;
      animationFrame = requestAnimationFrame(advance);
      if (pendingTicks >= 1) seek(tick + Math.floor(pendingTicks));
      pendingTicks %= 1;
      if (tick === lastTick) playOrPause();
    }
    cancelAnimationFrame(animationFrame);
    animationFrame = animationFrame ? 0 : requestAnimationFrame(advance);
    if (animationFrame && tick === lastTick) seek(firstTick);
    byId("play").textContent = animationFrame ? "Pause" : "Play";
  }

  // ---- Controls ----

  /** @type {Object<string, (step: number) => void>} */
  const keys = {
    " ": playOrPause,
    ArrowLeft: step => seek(tick - step),
    ArrowRight: step => seek(tick + step),
    ArrowUp: () => seek((latest(entries, tick - 1) || {tick: firstTick}).tick),
    ArrowDown: () => seek((entries[pastCount] || {tick: lastTick}).tick),
    Home: () => seek(firstTick),
    End: () => seek(lastTick),
    Escape: () => select(),
    "+": () => map.zoomBy(2),
    "=": () => map.zoomBy(2),
    "-": () => map.zoomBy(0.5),
    0: () => map.zoomBy(0),
  };
  document.onkeydown = event => {
    // The browser handles every key in a menu, and Space on a check box or a branch of the call tree.
    const nativeHandlers = event.key === " " ? "select,summary,label *" : "select";
    const isHandledNatively = /** @type {Element} */ (event.target).matches(nativeHandlers);
    const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
    if (!keys[event.key] || isHandledNatively || hasModifier) return;
    event.preventDefault();
    keys[event.key](event.shiftKey ? 10 : 1);
  };
  byId("zoom-in").onclick = () => map.zoomBy(2);
  byId("zoom-out").onclick = () => map.zoomBy(0.5);
  byId("fit").onclick = () => map.zoomBy(0);
  byId("play").onclick = playOrPause;
  byId("speed").onchange = () => byId("play").focus();
  inputById("slider").max = `${lastTick - firstTick}`;
  inputById("slider").oninput = () => seek(firstTick + Number(inputById("slider").value));
  byId("filters").onchange = () => {
    entries = trace.log.filter(entry => inputById(entry.kind).checked);
    page = pastCount = -1;
    showLog();
  };
  const tabs = ["log", "profile"];
  for (const tab of tabs) {
    byId(`show-${tab}`).onclick = () => {
      for (const name of tabs) {
        byId(name).hidden = name !== tab;
        byId(`show-${name}`).classList.toggle("selected", name === tab);
      }
      byId("filters").hidden = tab !== "log";
      pastCount = -1;
      showLog();
    };
  }

  document.title = byId("title").textContent = trace.title || "Replay";
  for (const emptyList of document.querySelectorAll("nav div:empty")) emptyList.parentElement?.remove();
  showProfile(trace.profile);
  drawSliderMarks(trace);
  seek(firstTick);
}

addEventListener("DOMContentLoaded", () => {
  try {
    start(readTrace(`${byId("trace").textContent}`));
  } catch (error) {
    document.body.replaceChildren(createElement("nav", "", `This trace cannot be shown. ${error}`));
  }
});
