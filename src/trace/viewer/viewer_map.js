// The map canvas: drawing the world at a tick, panning and zooming, and picking the unit under a click.
"use strict";
/* exported createMap, isArea */
/* global countUpTo, latest */

/** @typedef {{unit: Unit, appearance: Appearance, x: number, y: number, rx: number, ry: number}} Sprite */
// A sprite is a unit on the screen: its centre and its radii, in pixels.

/** @param {Appearance} appearance */
const isArea = appearance => appearance.shape.endsWith("area");

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Trace} trace
 * @param {(unit?: Unit) => void} onClick
 */
function createMap(canvas, trace, onClick) {
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const DARK = "#0d1015", ACCENT = "#ffc857";
  const MIN_RADIUS = 4, PICK_RADIUS = 14, MIN_DRAG = 4; // in pixels
  const MIN_DETAIL_RADIUS = 6; // a smaller unit has no symbol and no health bar
  const MAX_ZOOM = 4096;

  // The bounding box, in world units, of every map and every position in the trace.
  let left = Infinity, top = Infinity, right = -Infinity, bottom = -Infinity;
  /** @param {number} x @param {number} y */
  const extendBounds = (x, y) => {
    left = Math.min(left, x);
    top = Math.min(top, y);
    right = Math.max(right, x);
    bottom = Math.max(bottom, y);
  };
  for (const {x, y, width, height} of trace.maps) {
    extendBounds(x, y);
    extendBounds(x + width, y + height);
  }
  for (const {appearances, moves} of trace.units) {
    const margin = trace.maps.length ? 0 : appearances[0].width * 2;
    for (const {x, y} of moves) {
      extendBounds(x - margin, y - margin);
      extendBounds(x + margin, y + margin);
    }
  }

  // The camera. At a zoom of 1 the bounding box fits the canvas. `scale` is in pixels per world unit.
  let centreX = 0, centreY = 0, zoom = 1, scale = 1, width = 0, height = 0;
  let tick = 0, isFollowing = false, dragDistance = 0;
  /** @type {Selectable | undefined} */
  let selected;
  /** @type {Sprite[]} */
  let sprites = [];
  /** @param {number} x */
  const screenX = x => (x - centreX) * scale + width / 2;
  /** @param {number} y */
  const screenY = y => (y - centreY) * scale + height / 2;

  /** @param {string} colour @param {number} thickness */
  function stroke(colour, thickness) {
    context.strokeStyle = colour;
    context.lineWidth = thickness;
    context.stroke();
  }

  /** @param {Sprite} sprite @param {number} margin */
  function beginOutline({appearance, x, y, rx, ry}, margin) {
    context.beginPath();
    rx += margin;
    ry += margin;
    if (appearance.shape.startsWith("box")) context.rect(x - rx, y - ry, 2 * rx, 2 * ry);
    else context.ellipse(x, y, rx, ry, 0, 0, 2 * Math.PI);
  }

  /** @param {Sprite} sprite */
  function drawLabel({appearance, x, y, ry}) {
    context.font = "600 12px system-ui";
    context.strokeStyle = DARK;
    context.lineWidth = 3;
    context.strokeText(appearance.name, x, y + ry + 14);
    context.fillStyle = "#fff";
    context.fillText(appearance.name, x, y + ry + 14);
  }

  /** @param {Sprite} sprite */
  function drawSprite(sprite) {
    const {unit, appearance, x, y, rx, ry} = sprite;
    context.globalAlpha = appearance.state === "asleep" ? 0.5 : 1;
    context.fillStyle = appearance.colour;
    beginOutline(sprite, 0);
    if (isArea(appearance)) {
      context.fillStyle = `${appearance.colour}22`;
      context.fill();
      context.setLineDash([6, 4]);
      stroke(appearance.colour, 1.5);
      context.setLineDash([]);
      drawLabel(sprite);
    } else if (appearance.state === "fallen") {
      context.beginPath();
      for (const side of [0.6, -0.6]) {
        context.moveTo(x - rx * side, y - ry * 0.6);
        context.lineTo(x + rx * side, y + ry * 0.6);
      }
      stroke(DARK, 4);
      stroke(appearance.colour, 2);
    } else {
      context.fill();
      stroke(DARK, 1.5);
      context.fillStyle = DARK;
      if (rx < MIN_DETAIL_RADIUS) return;
      context.font = `700 ${Math.min(rx * 1.3, 20)}px system-ui`;
      context.fillText(appearance.symbol, x, y + 1);
      const {health, maxHealth} = latest(unit.healths, tick) || {health: 0, maxHealth: 0};
      if (health >= maxHealth) return;
      context.fillRect(x - rx - 1, y - ry - 7, 2 * rx + 2, 5);
      context.fillStyle = "#6fdc98";
      context.fillRect(x - rx, y - ry - 6, 2 * rx * health / maxHealth, 3);
    }
  }

  function draw() {
    ({width, height} = canvas.getBoundingClientRect());
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.imageSmoothingEnabled = false;
    context.textAlign = "center";
    context.textBaseline = "middle";
    context.lineJoin = "round";
    scale = zoom * Math.min(width / (right - left), height / (bottom - top));
    const trail = selected && "moves" in selected ? selected.moves.slice(0, countUpTo(selected.moves, tick)) : [];
    if (zoom === 1) [centreX, centreY] = [(left + right) / 2, (top + bottom) / 2];
    else if (isFollowing && trail.length) ({x: centreX, y: centreY} = trail[trail.length - 1]);

    for (const map of trace.maps.slice(0, countUpTo(trace.maps, tick))) {
      context.drawImage(map.image, screenX(map.x), screenY(map.y), map.width * scale, map.height * scale);
    }
    context.beginPath();
    for (const {x, y} of trail) context.lineTo(screenX(x), screenY(y));
    stroke(`${ACCENT}bb`, 2);

    sprites = trace.units.flatMap(unit => {
      const appearance = latest(unit.appearances, tick), move = latest(unit.moves, tick);
      if (!appearance || !move || appearance.state === "gone") return [];
      const [rx, ry] = [appearance.width, appearance.height].map(size => Math.max(size * scale / 2, MIN_RADIUS));
      return {unit, appearance, x: screenX(move.x), y: screenY(move.y), rx, ry};
    });
    // Areas are drawn first, then fallen units, then the rest; within a layer, the largest first.
    /** @param {Sprite} sprite */
    function layer({appearance}) {
      if (isArea(appearance)) return 0;
      return appearance.state === "fallen" ? 1 : 2;
    }
    sprites.sort((a, b) => layer(a) - layer(b) || b.rx - a.rx).forEach(drawSprite);

    // The selected unit is drawn again on top, with a ring and its name.
    const sprite = sprites.find(({unit}) => unit === selected);
    if (!sprite) return;
    drawSprite(sprite);
    context.globalAlpha = 1;
    beginOutline(sprite, 3);
    stroke(ACCENT, 2);
    drawLabel(sprite);
  }

  // Zooms about a point, given in pixels from the canvas's centre. A factor of 0 zooms all the way out.
  /** @param {number} factor */
  function zoomBy(factor, x = 0, y = 0) {
    const oldZoom = zoom;
    zoom = Math.min(Math.max(zoom * factor, 1), MAX_ZOOM);
    centreX += x / scale * (1 - oldZoom / zoom);
    centreY += y / scale * (1 - oldZoom / zoom);
    draw();
  }

  canvas.onwheel = event => {
    event.preventDefault();
    zoomBy(event.deltaY < 0 ? 1.25 : 0.8, event.offsetX - width / 2, event.offsetY - height / 2);
  };
  canvas.onpointerdown = event => {
    canvas.setPointerCapture(event.pointerId);
    dragDistance = 0;
  };
  canvas.onpointermove = ({buttons, movementX, movementY}) => {
    if (!buttons) return;
    dragDistance += Math.hypot(movementX, movementY);
    if (dragDistance < MIN_DRAG) return;
    isFollowing = false;
    centreX -= movementX / scale;
    centreY -= movementY / scale;
    draw();
  };
  canvas.onclick = ({offsetX, offsetY}) => {
    if (dragDistance >= MIN_DRAG) return;
    /** @type {Unit[]} */
    let nearest = [], nearestDistance = Infinity;
    for (const {unit, appearance, x, y, rx, ry} of sprites) {
      const dx = Math.abs(offsetX - x), dy = Math.abs(offsetY - y);
      if (dx > Math.max(rx, PICK_RADIUS) || dy > Math.max(ry, PICK_RADIUS)) continue;
      // An area counts as farther than any unit.
      const distance = Math.hypot(dx, dy) + (isArea(appearance) ? width + height : 0);
      if (distance < nearestDistance) [nearest, nearestDistance] = [[], distance];
      if (distance === nearestDistance) nearest.unshift(unit);
    }
    // Repeated clicks cycle through the units at one position, from the topmost.
    onClick(nearest[nearest.findIndex(unit => unit === selected) + 1] || nearest[0]);
  };
  new ResizeObserver(draw).observe(canvas);

  return {
    zoomBy,
    // A zoomed view follows a newly selected unit until it is dragged.
    /** @param {number} newTick @param {Selectable} [subject] */
    show(newTick, subject) {
      if (subject !== selected) isFollowing = true;
      tick = newTick;
      selected = subject;
      draw();
    },
  };
}
