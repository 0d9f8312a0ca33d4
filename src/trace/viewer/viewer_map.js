// The map: drawing it at a tick, panning and zooming it, and finding the unit under a click.
"use strict";
/* exported createMap */
/* global countUpTo, latest */

/** @typedef {{unit: Unit, look: Look, x: number, y: number, rx: number, ry: number}} Spot A unit, in pixels. */

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Trace} trace
 * @param {(unit?: Unit) => void} onClick
 */
function createMap(canvas, trace, onClick) {
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const INK = "#0d1015", ACCENT = "#ffc857";
  const LEAST_RADIUS = 4, REACH = 14, DRAG = 4; // in pixels

  // The bounds of all that is ever shown.
  let left = Infinity, top = Infinity, right = -Infinity, bottom = -Infinity;
  /** @param {number} x @param {number} y */
  const include = (x, y) => {
    left = Math.min(left, x);
    top = Math.min(top, y);
    right = Math.max(right, x);
    bottom = Math.max(bottom, y);
  };
  for (const {x, y, width, height} of trace.grounds) {
    include(x, y);
    include(x + width, y + height);
  }
  for (const {looks, moves} of trace.units) {
    const margin = trace.grounds.length ? 0 : looks[0].width * 2;
    for (const {x, y} of moves) {
      include(x - margin, y - margin);
      include(x + margin, y + margin);
    }
  }

  // The view: the world's point at its centre, and its zoom over the scale that fits the bounds.
  let centreX = 0, centreY = 0, zoom = 1, scale = 1, width = 0, height = 0;
  let tick = 0, following = false, dragged = 0;
  /** @type {Subject | undefined} */
  let chosen;
  /** @type {Spot[]} */
  let spots = [];
  /** @param {number} x */
  const screenX = x => (x - centreX) * scale + width / 2;
  /** @param {number} y */
  const screenY = y => (y - centreY) * scale + height / 2;

  /** @param {string} colour @param {number} thickness */
  function stroke(colour, thickness) {
    pen.strokeStyle = colour;
    pen.lineWidth = thickness;
    pen.stroke();
  }

  /** @param {Spot} spot @param {number} margin */
  function outline({look, x, y, rx, ry}, margin) {
    pen.beginPath();
    if (look.shape.startsWith("box")) pen.rect(x - rx - margin, y - ry - margin, 2 * (rx + margin), 2 * (ry + margin));
    else pen.ellipse(x, y, rx + margin, ry + margin, 0, 0, 7);
  }

  /** @param {Spot} spot */
  function label({look, x, y, ry}) {
    pen.font = "600 12px system-ui";
    pen.strokeStyle = INK;
    pen.lineWidth = 3;
    pen.strokeText(look.name, x, y + ry + 14);
    pen.fillStyle = "#fff";
    pen.fillText(look.name, x, y + ry + 14);
  }

  /** @param {Spot} spot */
  function drawSpot(spot) {
    const {unit, look, x, y, rx, ry} = spot;
    pen.globalAlpha = look.state === "asleep" ? 0.5 : 1;
    pen.fillStyle = look.colour;
    outline(spot, 0);
    if (look.shape.endsWith("area")) {
      pen.fillStyle = `${look.colour}22`;
      pen.fill();
      pen.setLineDash([6, 4]);
      stroke(look.colour, 1.5);
      pen.setLineDash([]);
      label(spot);
    } else if (look.state === "fallen") {
      pen.beginPath();
      for (const side of [0.6, -0.6]) {
        pen.moveTo(x - rx * side, y - ry * 0.6);
        pen.lineTo(x + rx * side, y + ry * 0.6);
      }
      stroke(INK, 4);
      stroke(look.colour, 2);
    } else {
      pen.fill();
      stroke(INK, 1.5);
      pen.fillStyle = INK;
      if (rx < 6) return;
      pen.font = `700 ${Math.min(rx * 1.3, 20)}px system-ui`;
      pen.fillText(look.symbol, x, y + 1);
      const life = latest(unit.healths, tick);
      if (!life || life.health >= life.most) return;
      pen.fillRect(x - rx - 1, y - ry - 7, 2 * rx + 2, 5);
      pen.fillStyle = "#6fdc98";
      pen.fillRect(x - rx, y - ry - 6, 2 * rx * life.health / life.most, 3);
    }
  }

  function draw() {
    ({width, height} = canvas.getBoundingClientRect());
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.imageSmoothingEnabled = false;
    pen.textAlign = "center";
    pen.textBaseline = "middle";
    pen.lineJoin = "round";
    scale = zoom * Math.min(width / (right - left), height / (bottom - top));
    const trail = chosen && "moves" in chosen ? chosen.moves.slice(0, countUpTo(chosen.moves, tick)) : [];
    if (zoom === 1) [centreX, centreY] = [(left + right) / 2, (top + bottom) / 2];
    else if (following && trail.length) ({x: centreX, y: centreY} = trail[trail.length - 1]);

    for (const ground of trace.grounds.slice(0, countUpTo(trace.grounds, tick))) {
      pen.drawImage(ground.image, screenX(ground.x), screenY(ground.y), ground.width * scale, ground.height * scale);
    }
    pen.beginPath();
    for (const {x, y} of trail) pen.lineTo(screenX(x), screenY(y));
    stroke(`${ACCENT}bb`, 2);

    spots = trace.units.flatMap(unit => {
      const look = latest(unit.looks, tick), move = latest(unit.moves, tick);
      if (!look || !move || look.state === "gone") return [];
      const [rx, ry] = [look.width, look.height].map(size => Math.max(size * scale / 2, LEAST_RADIUS));
      return {unit, look, x: screenX(move.x), y: screenY(move.y), rx, ry};
    });
    // Areas lie lowest, then the fallen; and the small on top of the large.
    /** @param {Spot} spot */
    const layer = ({look}) => look.shape.endsWith("area") ? 0 : look.state === "fallen" ? 1 : 2;
    spots.sort((a, b) => layer(a) - layer(b) || b.rx - a.rx).forEach(drawSpot);
    const spot = spots.find(each => each.unit === chosen);
    if (!spot) return;
    drawSpot(spot);
    pen.globalAlpha = 1;
    outline(spot, 3);
    stroke(ACCENT, 2);
    label(spot);
  }

  // Zooms about a point, given in pixels from the centre.
  /** @param {number} factor */
  function zoomBy(factor, x = 0, y = 0) {
    const old = zoom;
    zoom = Math.min(Math.max(zoom * factor, 1), 4096);
    centreX += x / scale * (1 - old / zoom);
    centreY += y / scale * (1 - old / zoom);
    draw();
  }

  canvas.onwheel = event => {
    event.preventDefault();
    zoomBy(event.deltaY < 0 ? 1.25 : 0.8, event.offsetX - width / 2, event.offsetY - height / 2);
  };
  canvas.onpointerdown = event => {
    canvas.setPointerCapture(event.pointerId);
    dragged = 0;
  };
  canvas.onpointermove = ({buttons, movementX, movementY}) => {
    if (!buttons || (dragged += Math.hypot(movementX, movementY)) < DRAG) return;
    following = false;
    centreX -= movementX / scale;
    centreY -= movementY / scale;
    draw();
  };
  canvas.onclick = ({offsetX, offsetY}) => {
    if (dragged >= DRAG) return;
    /** @type {Unit[]} */
    let nearest = [], least = Infinity;
    for (const {unit, look, x, y, rx, ry} of spots) {
      const dx = Math.abs(offsetX - x), dy = Math.abs(offsetY - y);
      if (dx > Math.max(rx, REACH) || dy > Math.max(ry, REACH)) continue;
      // Any unit within reach comes before an area.
      const distance = Math.hypot(dx, dy) + (look.shape.endsWith("area") ? width + height : 0);
      if (distance < least) [nearest, least] = [[], distance];
      if (distance === least) nearest.unshift(unit);
    }
    // Units in one place take turns, from the topmost.
    onClick(nearest[nearest.findIndex(unit => unit === chosen) + 1] || nearest[0]);
  };
  new ResizeObserver(draw).observe(canvas);

  return {
    zoomBy,
    // A zoomed view follows a newly chosen unit until it is dragged.
    /** @param {number} at @param {Subject} [subject] */
    show(at, subject) {
      if (subject !== chosen) following = true;
      tick = at;
      chosen = subject;
      draw();
    },
  };
}
