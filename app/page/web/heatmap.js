// One heatmap on a canvas, with zoom, pan and a cursor, for a mouse, fingers and the keyboard alike.
"use strict";

/** @param {number} colour */
const css = (colour) => `#${colour.toString(16).padStart(6, "0")}`;

/** By Emphasis: fed it, fed it wrongly, ought to have fed it. @type {Record<number, keyof Palette["named"]>} */
const EMPHASIS_COLOURS = { 3: "accent", 4: "alarm", 5: "caution" };

/** @param {number} value @param {number} low @param {number} high */
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** A patch, unpacked. */
class Shades {
  /** @param {Patch} patch */
  constructor(patch) {
    this.patch = patch;
    const rows = Math.ceil((patch.box[2] - patch.box[0]) / patch.grain[0]);
    this.shades = new Uint8Array(rows * patch.columns);
    for (let run = 0, at = 0; run < patch.runs.length; at += patch.runs[run], run += 2) {
      this.shades.fill(patch.runs[run + 1], at, at + patch.runs[run]);
    }
  }

  /** Where a spot is among the shades, or -1. @param {Spot} spot */
  index([row, column]) {
    const { box, grain, columns } = this.patch;
    if (row < box[0] || row >= box[2] || column < box[1] || column >= box[3]) return -1;
    return Math.floor((row - box[0]) / grain[0]) * columns + Math.floor((column - box[1]) / grain[1]);
  }

  /** The index of the worst shade in a box that starts within the patch. @param {Box} box */
  worst([top, left, bottom, right]) {
    const { box, columns } = this.patch;
    const first = this.index([top, left]);
    const last = this.index([Math.min(bottom, box[2]) - 1, Math.min(right, box[3]) - 1]);
    const width = (last % columns) - (first % columns);
    let worst = first;
    for (let start = first; start <= last; start += columns) {
      for (let at = start; at <= start + width; at++) if (this.shades[at] > this.shades[worst]) worst = at;
    }
    return worst;
  }
}

// biome-ignore lint/correctness/noUnusedVariables: pictures.js follows in the same script
class Heatmap {
  static LARGEST_SPOT = 96;
  /** However far out, a bad spot is drawn this large. */
  static SMALLEST_MARK = 3;

  /**
   * @param {Layer} layer
   * @param {boolean} stretches whether rows may grow tall
   * @param {() => Palette} palette
   * @param {{hover: (spot: Spot | null) => void, select: (spot: Spot | null) => void}} tell
   */
  constructor(layer, stretches, palette, tell) {
    this.layer = layer;
    this.stretches = stretches;
    this.palette = palette;
    this.tell = tell;
    this.whole = new Shades(layer.whole);
    this.window = new Shades(layer.window);
    this.canvas = document.createElement("canvas");
    this.canvas.tabIndex = 0;
    this.canvas.setAttribute("role", "application");
    this.canvas.setAttribute(
      "aria-label",
      `${layer.name}, ${layer.subtitle}. Arrow keys move, Enter selects, plus and minus zoom, 0 shows all.`,
    );
    /** @type {Mark[]} */
    this.marks = [];
    /** @type {Spot | null} */
    this.cursor = null;
    /** @type {Spot | null} */
    this.selected = null;
    // In CSS pixels: the room for the names of rows and columns, the rest, and a spot when all fit.
    this.margin = { x: 0, y: 18 };
    this.room = { x: 1, y: 1 };
    this.fitted = { x: 1, y: 1 };
    this.zoom = 1;
    /** The place in the top left corner, in spots. */
    this.corner = { x: layer.whole.box[1], y: layer.whole.box[0] };
    this.listen();
  }

  get spot() {
    const x = this.fitted.x * this.zoom;
    return { x, y: Math.max(x, this.fitted.y) };
  }

  /** @param {number} width @param {number} tallest */
  resize(width, tallest) {
    const [top, left, bottom, right] = this.layer.whole.box;
    const names = [this.rowName(top), this.rowName(bottom - 1), ...this.layer.rowNames];
    this.margin.x = 10 + 7 * Math.min(24, Math.max(...names.map((name) => name.length)));
    const [rows, columns] = [bottom - top, right - left];
    const across = Math.max(width - this.margin.x - 3, 40);
    const x = Math.min(across / columns, tallest / rows, Heatmap.LARGEST_SPOT / 2);
    const least = this.stretches ? Math.min(14, tallest / rows) : Math.min(24 / rows, 14);
    this.fitted = { x, y: Math.max(x, least) };
    this.room = { x: across, y: Math.max(rows * this.fitted.y, Math.min(tallest, rows * 24, 160)) };
    const height = Math.ceil(this.margin.y + this.room.y + 3);
    this.canvas.style.height = `${height}px`;
    this.canvas.width = Math.round(width * devicePixelRatio);
    this.canvas.height = Math.round(height * devicePixelRatio);
    this.move(0, 0);
  }

  /** @param {Spot} spot @returns {Told | null | undefined} undefined where the page has nothing */
  told(spot) {
    return this.layer.spots[this.window.index(spot)];
  }

  /** @param {Spot} spot */
  shade(spot) {
    const from = this.window.index(spot) >= 0 ? this.window : this.whole;
    return from.shades[from.index(spot)];
  }

  /** @param {number} row */
  rowName(row) {
    return this.layer.rowNames[row] ?? String(row * (this.layer.fold || 1));
  }

  /** Where a spot's top left corner is on the canvas. @param {Spot} spot */
  point([row, column]) {
    const { x, y } = this.spot;
    return { x: this.margin.x + (column - this.corner.x) * x, y: this.margin.y + (row - this.corner.y) * y };
  }

  /** @param {{offsetX: number, offsetY: number}} event @returns {Spot | null} */
  spotAt({ offsetX, offsetY }) {
    /** @type {Spot} */
    const spot = [
      Math.floor(this.corner.y + (offsetY - this.margin.y) / this.spot.y),
      Math.floor(this.corner.x + (offsetX - this.margin.x) / this.spot.x),
    ];
    return offsetX >= this.margin.x && offsetY >= this.margin.y && this.whole.index(spot) >= 0 ? spot : null;
  }

  /** By pixels. @param {number} dx @param {number} dy */
  move(dx, dy) {
    const [top, left, bottom, right] = this.layer.whole.box;
    const { x, y } = this.spot;
    this.corner.x = clamp(this.corner.x + dx / x, left, Math.max(left, right - this.room.x / x));
    this.corner.y = clamp(this.corner.y + dy / y, top, Math.max(top, bottom - this.room.y / y));
    // A finger scrolls the page until there is something to pan.
    this.canvas.style.touchAction = this.zoom > 1 ? "none" : "pan-y";
    this.draw();
  }

  /** Keeps what is at a point of the canvas there. @param {number} factor @param {{x: number, y: number}} [at] */
  magnify(factor, at) {
    const focus = this.cursor ?? this.selected;
    const fixed = at ?? (focus ? this.point(focus) : this.margin);
    const before = this.spot;
    this.zoom = clamp(this.zoom * factor, 1, Math.max(1, Heatmap.LARGEST_SPOT / this.fitted.x));
    this.move(
      (fixed.x - this.margin.x) * (this.spot.x / before.x - 1),
      (fixed.y - this.margin.y) * (this.spot.y / before.y - 1),
    );
  }

  /** Brings a spot into view, and with `near` close enough to see. @param {Spot} spot */
  reveal(spot, near = false) {
    if (near) this.zoom = Math.max(this.zoom, 16 / this.fitted.x);
    const { x, y } = this.point(spot);
    const [fromLeft, fromTop] = [x - this.margin.x, y - this.margin.y];
    const beyond = (/** @type {number} */ at, /** @type {number} */ size, /** @type {number} */ room) =>
      near ? at - room / 2 : at - clamp(at, 0, room - size);
    this.move(beyond(fromLeft, this.spot.x, this.room.x), beyond(fromTop, this.spot.y, this.room.y));
  }

  /** @param {Spot | null} spot */
  pointTo(spot) {
    this.cursor = spot;
    this.tell.hover(spot);
    this.draw();
  }

  listen() {
    const canvas = this.canvas;
    /** The pointers that are down. @type {Map<number, {x: number, y: number}>} */
    const held = new Map();
    let travel = 0;
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      if (held.size === 0) travel = 0;
      held.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
    };
    canvas.onpointermove = (event) => {
      const was = held.get(event.pointerId);
      if (!was) return this.pointTo(this.spotAt(event));
      const now = { x: event.offsetX, y: event.offsetY };
      const other = [...held.values()].find((one) => one !== was);
      held.set(event.pointerId, now);
      travel += Math.hypot(now.x - was.x, now.y - was.y);
      if (!other) return this.move(was.x - now.x, was.y - now.y);
      const apart = (/** @type {{x: number, y: number}} */ one) =>
        Math.hypot(one.x - other.x, one.y - other.y) + 1;
      this.magnify(apart(now) / apart(was), other);
    };
    canvas.onpointerup = (event) => {
      if (held.delete(event.pointerId) && travel < 6) this.tell.select(this.spotAt(event));
    };
    canvas.onpointercancel = (event) => held.delete(event.pointerId);
    canvas.onpointerleave = canvas.onblur = () => this.pointTo(null);
    canvas.onwheel = (event) => {
      // The wheel scrolls the page past a heatmap that nobody has turned to.
      if (!event.ctrlKey && document.activeElement !== canvas) return;
      event.preventDefault();
      this.magnify(event.deltaY < 0 ? 1.25 : 0.8, { x: event.offsetX, y: event.offsetY });
    };
    canvas.onkeydown = (event) => {
      if (!event.ctrlKey && !event.metaKey && !event.altKey && this.press(event)) event.preventDefault();
    };
  }

  /** Returns whether the key was one of its own. @param {KeyboardEvent} event */
  press({ key, shiftKey }) {
    const [top, left, bottom, right] = this.layer.whole.box;
    const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[key];
    const factor = { "+": 2, "=": 2, "-": 0.5, 0: 0 }[key];
    if (step) {
      const from = this.cursor ?? this.selected;
      const [row, column] = from ?? this.layer.worst ?? [0, 0];
      const far = from ? (shiftKey ? 8 : 1) : 0;
      /** @type {Spot} */
      const spot = [
        clamp(row + far * step[0], top, bottom - 1),
        clamp(column + far * step[1], left, right - 1),
      ];
      this.reveal(spot);
      this.pointTo(spot);
    } else if (factor !== undefined) this.magnify(factor);
    else if (key === "Enter" || key === " ") this.tell.select(this.cursor);
    else if (key === "Escape") this.tell.select(null);
    else return false;
    return true;
  }

  /** @returns {Box} */
  get visible() {
    const [, , bottom, right] = this.layer.whole.box;
    return [
      Math.floor(this.corner.y),
      Math.floor(this.corner.x),
      Math.min(bottom, Math.ceil(this.corner.y + this.room.y / this.spot.y)),
      Math.min(right, Math.ceil(this.corner.x + this.room.x / this.spot.x)),
    ];
  }

  /** @param {Box} box @returns {[number, number, number, number]} */
  rect([top, left, bottom, right], least = 0) {
    const [from, to] = [this.point([top, left]), this.point([bottom, right])];
    return [from.x, from.y, Math.max(to.x - from.x, least), Math.max(to.y - from.y, least)];
  }

  draw() {
    const pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    const { named } = this.palette();
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.textBaseline = "middle";
    this.drawAxes(pen);
    pen.beginPath();
    pen.rect(this.margin.x - 2, this.margin.y - 2, this.room.x + 4, this.room.y + 4);
    pen.clip();
    this.drawShades(pen);

    /** @param {Box[]} boxes @param {string} colour @param {number} width */
    const outline = (boxes, colour, width, least = 0) => {
      pen.strokeStyle = colour;
      pen.lineWidth = width;
      for (const box of boxes) pen.strokeRect(...this.rect(box, least));
    };
    if (this.layer.spacing * this.spot.x >= 9) outline(this.layer.edges, `${css(named.ink)}aa`, 1);
    outline(this.layer.frames, css(named.ink), 2);
    for (const [, emphasis, boxes] of this.marks) {
      const colour = css(named[EMPHASIS_COLOURS[emphasis]]);
      pen.fillStyle = `${colour}80`;
      for (const box of boxes) pen.fillRect(...this.rect(box, 4));
      outline(boxes, colour, 1, 4);
    }
    this.drawLabels(pen);
    for (const spot of [this.cursor, this.selected]) {
      if (!spot) continue;
      /** @type {Box[]} */
      const boxes = [[spot[0], spot[1], spot[0] + 1, spot[1] + 1]];
      outline(boxes, css(named.paper), 4, 4);
      outline(boxes, css(named.ink), spot === this.selected ? 2 : 1, 4);
    }
  }

  /** Each mark shows the worst of the spots that it covers. @param {CanvasRenderingContext2D} pen */
  drawShades(pen) {
    const [top, left, bottom, right] = this.visible;
    const down = Math.ceil(Heatmap.SMALLEST_MARK / this.spot.y);
    const across = Math.ceil(Heatmap.SMALLEST_MARK / this.spot.x);
    const [rows, columns] = [Math.ceil((bottom - top) / down), Math.ceil((right - left) / across)];
    const image = new ImageData(columns, rows);
    const pixels = new DataView(image.data.buffer);
    const colours = this.palette().shades;
    for (let at = 0, row = top; row < bottom; row += down) {
      for (let column = left; column < right; column += across, at += 4) {
        const exact =
          this.window.index([row, column]) >= 0 &&
          this.window.index([row + down - 1, column + across - 1]) >= 0;
        const from = exact ? this.window : this.whole;
        const worst = from.worst([row, column, row + down, column + across]);
        pixels.setUint32(at, ((from.patch.pixels?.[worst] ?? colours[from.shades[worst]]) << 8) | 255);
      }
    }
    const small = new OffscreenCanvas(columns, rows);
    small.getContext("2d")?.putImageData(image, 0, 0);
    pen.imageSmoothingEnabled = false;
    const [x, y, width, height] = this.rect(this.visible);
    pen.drawImage(small, x, y, width, height);

    pen.fillStyle = `${css(this.palette().named.paper)}96`;
    const least = this.layer.whole.pixels ? 24 : 6;
    for (let row = top; this.spot.y >= least && row < bottom; row++)
      pen.fillRect(x, this.point([row, 0]).y, width, 1);
    for (let column = left; this.spot.x >= least && column < right; column++) {
      pen.fillRect(this.point([0, column]).x, y, 1, height);
    }
  }

  /** @param {CanvasRenderingContext2D} pen */
  drawLabels(pen) {
    const { named, shades } = this.palette();
    pen.font = "12px system-ui, sans-serif";
    pen.fillStyle = css(named.quiet);
    pen.textAlign = "left";
    for (const [name, row, column] of this.layer.slices.slice(0, this.spot.y >= 3 ? undefined : 0)) {
      const { x, y } = this.point([row, column]);
      pen.fillText(name, x, y - 7);
    }
    const longest = this.layer.spots.reduce((most, told) => Math.max(most, told?.[1].length ?? 0), 0);
    const size = Math.min(15, (0.9 * this.spot.x - 2) / (0.6 * longest), this.spot.y - 2);
    if (longest === 0 || size < 9) return;
    pen.font = `${size}px ui-monospace, monospace`;
    pen.textAlign = "center";
    const [top, left, bottom, right] = this.visible;
    for (let row = top; row < bottom; row++) {
      for (let column = left; column < right; column++) {
        const ground =
          this.layer.window.pixels?.[this.window.index([row, column])] ?? shades[this.shade([row, column])];
        const light = 0.3 * (ground >> 16) + 0.59 * ((ground >> 8) & 255) + 0.11 * (ground & 255) > 140;
        const { x, y } = this.point([row + 0.5, column + 0.5]);
        pen.fillStyle = light ? "#111" : "#fff";
        pen.fillText(this.told([row, column])?.[1] ?? "", x, y + 1);
      }
    }
  }

  /** @param {CanvasRenderingContext2D} pen */
  drawAxes(pen) {
    const { slices, columnNames, rowNames } = this.layer;
    pen.font = "12px system-ui, sans-serif";
    pen.fillStyle = css(this.palette().named.quiet);
    const [top, left, bottom, right] = this.visible;
    // Slices have names, in place of numbers that would count through all of them.
    for (const [name, row, column] of slices.slice(0, this.spot.y >= 3 ? undefined : 0)) {
      if (row === this.corner.y) pen.fillText(name, this.point([row, column]).x, 9);
    }
    if (slices.length > 0) return;
    const every = (/** @type {number} */ spots) => 2 ** Math.max(0, Math.ceil(Math.log2(spots)));
    const down = every((rowNames.length > 0 ? 12 : 22) / this.spot.y);
    pen.textAlign = "right";
    for (let row = Math.ceil(top / down) * down; row < bottom; row += down) {
      const { y } = this.point([row + 0.5, 0]);
      if (y >= this.margin.y) pen.fillText(this.rowName(row), this.margin.x - 6, y);
    }
    const longest = Math.max(String(right).length, ...columnNames.map((name) => name.length));
    const across = every((7 * longest + 10) / this.spot.x);
    pen.textAlign = "center";
    for (let column = Math.ceil(left / across) * across; column < right; column += across) {
      const { x } = this.point([0, column + 0.5]);
      if (x >= this.margin.x) pen.fillText(columnNames[column] ?? String(column), x, 9);
    }
  }
}
