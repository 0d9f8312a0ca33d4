// Parses a trace (see docs/formats.md) into histories. A history is an array of the records about one unit,
// objective or trigger, in order of tick.
"use strict";
/* exported readTrace, countUpTo, latest */

/**
 * @typedef {{tick: number, name: string, symbol: string, colour: string, shape: string,
 *            width: number, height: number, state: string}} Appearance
 * @typedef {{tick: number, x: number, y: number}} Move
 * @typedef {{tick: number, health: number, maxHealth: number}} Health
 * @typedef {{tick: number, lines: string[]}} Note
 * @typedef {{appearances: Appearance[], moves: Move[], healths: Health[], notes: Map<string, Note[]>}} Unit
 * @typedef {{tick: number, title: string, remark: string, status: string, progress: number, goal: number}} Objective
 * @typedef {{tick: number, name: string, verdict: string, firings: number, lines: string[]}} Verdict
 * @typedef {{tick: number, x: number, y: number, width: number, height: number, image: HTMLCanvasElement}} MapImage
 * @typedef {Unit | Verdict[]} Selectable A unit, or a trigger's history.
 * @typedef {{tick: number, kind: string, text: string, outcome: string,
 *            subject?: Selectable, verdict?: Verdict}} LogEntry
 * @typedef {[name: string, depth: number, calls: number, total: number, self: number]} Zone
 * @typedef {ReturnType<typeof readTrace>} Trace
 */

// Counts the records at or before a tick, by binary search.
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

/** @template K, V @param {Map<K, V>} map @param {K} key @param {V} initial For a key that is new. */
function getOrInsert(map, key, initial) {
  if (!map.has(key)) map.set(key, initial);
  return map.get(key) || initial;
}

/** @param {any[]} fields The columns, the rows, the size of the palette, its colours, and the runs. */
function decodeMapImage([columns, rows, paletteSize, ...rest]) {
  const image = document.createElement("canvas");
  image.width = columns;
  image.height = rows;
  const pixels = new ImageData(columns, rows);
  const bytes = new DataView(pixels.data.buffer);
  for (let i = paletteSize, pixel = 0; i < rest.length; i += 2) {
    const colour = rest[rest[i]], runLength = rest[i + 1];
    const rgba = parseInt(`${colour.slice(1)}ff`, 16);
    for (const end = pixel + runLength; pixel < end; pixel++) bytes.setUint32(4 * pixel, rgba);
  }
  /** @type {CanvasRenderingContext2D} */ (image.getContext("2d")).putImageData(pixels, 0, 0);
  return image;
}

/** @param {string} json */
function readTrace(json) {
  const file = JSON.parse(json);
  if (file.format !== "gsys-trace" || file.version !== 1) throw Error("it is not a gsys trace of version 1");
  /** @type {(index: number) => string} */
  const text = index => file.texts[index];
  /** @type {Map<number, Unit>} */
  const units = new Map();
  /** @type {Map<number, Objective[]>} */
  const objectives = new Map();
  /** @type {Map<number, Verdict[]>} */
  const triggers = new Map();
  /** @type {MapImage[]} */
  const maps = [];
  /** @type {LogEntry[]} */
  const log = [];
  /** @param {number} id */
  const unit = id => getOrInsert(units, id, {appearances: [], moves: [], healths: [], notes: new Map()});

  /** @type {Object<string, (tick: number, fields: any[]) => void>} */
  const readers = {
    map(tick, [x, y, width, height, ...rest]) {
      maps.push({tick, x, y, width, height, image: decodeMapImage(rest)});
    },
    unit(tick, [id, name, symbol, colour, shape, width, height, state]) {
      name = text(name) || text(id);
      unit(id).appearances.push({tick, name, symbol: text(symbol), colour, shape, width, height, state});
    },
    move: (tick, [id, x, y]) => unit(id).moves.push({tick, x, y}),
    health: (tick, [id, health, maxHealth]) => unit(id).healths.push({tick, health, maxHealth}),
    note(tick, [id, heading, ...lines]) {
      getOrInsert(unit(id).notes, text(heading), []).push({tick, lines: lines.map(text)});
    },
    objective(tick, [id, title, remark, status, progress, goal]) {
      getOrInsert(objectives, id, []).push({tick, title: text(title), remark: text(remark), status, progress, goal});
    },
    message(tick, [topic, line, id]) {
      const kind = text(topic) ? "message" : "story";
      const subject = id === null ? undefined : unit(id);
      log.push({tick, kind, text: [topic, line].map(text).filter(Boolean).join(": "), outcome: "", subject});
    },
    trigger(tick, [name, outcome, firings, ...lines]) {
      const verdict = {tick, name: text(name), verdict: outcome, firings, lines: lines.map(text)};
      const subject = getOrInsert(triggers, name, []);
      subject.push(verdict);
      if (outcome !== "waiting") log.push({tick, kind: "trigger", text: verdict.name, outcome, subject, verdict});
    },
  };
  // A record of an unknown kind comes from a later release, and is skipped.
  for (const [tick, kind, ...fields] of file.records) {
    if (Object.hasOwn(readers, kind)) readers[kind](tick, fields);
  }

  return {
    title: String(file.title),
    ticksPerSecond: Number(file.ticks_per_second),
    firstTick: Number(file.records.length ? file.records[0][0] : file.last_tick),
    lastTick: Number(file.last_tick),
    units: [...units.values()].filter(({appearances}) => appearances.length),
    objectives: [...objectives.values()],
    triggers: [...triggers.values()],
    profile: /** @type {Zone[]} */ (file.profile),
    maps,
    log,
  };
}
