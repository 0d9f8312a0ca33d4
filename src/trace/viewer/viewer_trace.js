// Reads the format of docs/trace.md into histories: for each thing, its records in order of tick.
"use strict";
/* exported readTrace, countUpTo, latest */

/**
 * @typedef {{tick: number, name: string, symbol: string, colour: string, shape: string,
 *            width: number, height: number, state: string}} Look
 * @typedef {{tick: number, x: number, y: number}} Move
 * @typedef {{tick: number, health: number, most: number}} Health
 * @typedef {{tick: number, lines: string[]}} Note
 * @typedef {{looks: Look[], moves: Move[], healths: Health[], notes: Map<string, Note[]>}} Unit
 * @typedef {{tick: number, title: string, remark: string, status: string, progress: number, goal: number}} Objective
 * @typedef {{tick: number, name: string, verdict: string, firings: number, lines: string[]}} Verdict
 * @typedef {{tick: number, x: number, y: number, width: number, height: number, image: HTMLCanvasElement}} Ground
 * @typedef {Unit | Verdict[]} Subject What can be selected: a unit, or a trigger.
 * @typedef {{tick: number, kind: string, text: string, outcome: string, subject?: Subject, verdict?: Verdict}} Entry
 * @typedef {[name: string, depth: number, calls: number, total: number, self: number]} Zone
 * @typedef {ReturnType<typeof readTrace>} Trace
 */

/** @param {{tick: number}[]} history @param {number} tick */
function countUpTo(history, tick) {
  let low = 0;
  for (let high = history.length; low < high;) {
    const middle = (low + high) >> 1;
    if (history[middle].tick > tick) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** @template {{tick: number}} T @param {T[]} history @param {number} tick @returns {T | undefined} */
function latest(history, tick) {
  return history[countUpTo(history, tick) - 1];
}

/** @template K, V @param {Map<K, V>} map @param {K} key @param {V} fresh For a key that is new. */
function valueIn(map, key, fresh) {
  if (!map.has(key)) map.set(key, fresh);
  return map.get(key) || fresh;
}

/** @param {any[]} fields The columns, the rows, the size of the palette, its colours, and the runs. */
function paint([columns, rows, count, ...rest]) {
  const image = document.createElement("canvas");
  const pixels = new ImageData(image.width = columns, image.height = rows);
  const bytes = new DataView(pixels.data.buffer);
  for (let i = count, at = 0; i < rest.length; i += 2) {
    const colour = parseInt(`${rest[rest[i]].slice(1)}ff`, 16);
    for (let run = rest[i + 1]; run > 0; run--) bytes.setUint32(4 * at++, colour);
  }
  /** @type {CanvasRenderingContext2D} */ (image.getContext("2d")).putImageData(pixels, 0, 0);
  return image;
}

/** @param {string} json */
function readTrace(json) {
  const file = JSON.parse(json);
  if (file.format !== "gsys-trace" || file.version !== 1) throw Error("it is not a gsys trace of version 1");
  /** @type {(number: number) => string} */
  const text = number => file.texts[number];
  /** @type {Map<number, Unit>} */
  const units = new Map();
  /** @type {Map<number, Objective[]>} */
  const objectives = new Map();
  /** @type {Map<number, Verdict[]>} */
  const triggers = new Map();
  /** @type {Ground[]} */
  const grounds = [];
  /** @type {Entry[]} */
  const log = [];
  /** @param {number} id */
  const unit = id => valueIn(units, id, {looks: [], moves: [], healths: [], notes: new Map()});

  /** @type {Object<string, (tick: number, fields: any[]) => void>} */
  const readers = {
    map(tick, [x, y, width, height, ...rest]) {
      grounds.push({tick, x, y, width, height, image: paint(rest)});
    },
    unit(tick, [id, name, symbol, colour, shape, width, height, state]) {
      name = text(name) || text(id);
      unit(id).looks.push({tick, name, symbol: text(symbol), colour, shape, width, height, state});
    },
    move: (tick, [id, x, y]) => unit(id).moves.push({tick, x, y}),
    health: (tick, [id, health, most]) => unit(id).healths.push({tick, health, most}),
    note(tick, [id, heading, ...lines]) {
      valueIn(unit(id).notes, text(heading), []).push({tick, lines: lines.map(text)});
    },
    objective(tick, [id, title, remark, status, progress, goal]) {
      valueIn(objectives, id, []).push({tick, title: text(title), remark: text(remark), status, progress, goal});
    },
    message(tick, [topic, line, id]) {
      const kind = text(topic) ? "message" : "story", subject = id === null ? undefined : unit(id);
      log.push({tick, kind, text: [topic, line].map(text).filter(Boolean).join(": "), outcome: "", subject});
    },
    trigger(tick, [name, outcome, firings, ...lines]) {
      const verdict = {tick, name: text(name), verdict: outcome, firings, lines: lines.map(text)};
      const subject = valueIn(triggers, name, []);
      subject.push(verdict);
      if (outcome !== "waiting") log.push({tick, kind: "trigger", text: verdict.name, outcome, subject, verdict});
    },
  };
  for (const [tick, kind, ...fields] of file.records) {
    if (Object.hasOwn(readers, kind)) readers[kind](tick, fields);
  }

  return {
    title: String(file.title),
    rate: Number(file.ticks_per_second),
    first: Number(file.records.length ? file.records[0][0] : file.last_tick),
    last: Number(file.last_tick),
    units: [...units.values()].filter(each => each.looks.length),
    objectives: [...objectives.values()],
    triggers: [...triggers.values()],
    profile: /** @type {Zone[]} */ (file.profile),
    grounds,
    log,
  };
}
