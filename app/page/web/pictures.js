// A launch's views: their heatmaps, their legends, and what is said of the spot that is pointed to.
"use strict";

/**
 * Strings among the children become text, and never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {(Node | string)[]} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** Paragraphs, with code between backticks. @param {string} text */
function prose(text) {
  const inline = (/** @type {string} */ words) =>
    words.split(/`([^`]*)`/).map((part, index) => (index % 2 ? element("code", "", part) : part));
  return text.split("\n\n").flatMap((words) => (words.trim() ? [element("p", "", ...inline(words))] : []));
}

/** @param {string} text @param {() => void} action @param {string} [label] */
function button(text, action, label) {
  const made = element("button", "", text);
  made.onclick = action;
  if (label) made.title = made.ariaLabel = label;
  return made;
}

/** Buttons of which one is pressed. @param {string[]} names @param {number} first @param {(index: number) => void} show */
function chooser(names, first, show) {
  const choose = (/** @type {number} */ chosen) => {
    for (const [index, one] of buttons.entries()) one.ariaPressed = String(index === chosen);
    show(chosen);
  };
  const buttons = names.map((name, index) => button(name, () => choose(index)));
  choose(first);
  return element("nav", "chooser", ...(names.length > 1 ? buttons : []));
}

// biome-ignore lint/correctness/noUnusedVariables: page.js follows in the same script
class Pictures {
  /** @param {Launch} launch @param {() => Palette} palette */
  constructor(launch, palette) {
    this.launch = launch;
    this.palette = palette;
    this.scene = launch.first;
    /** The selected cell's history. @type {number | null} */
    this.history = launch.selected ?? null;
    /** By layer. @type {Map<number, Heatmap>} */
    this.heatmaps = new Map();
    this.caption = element("p", "quiet");
    this.maps = element("div", "maps");
    this.legend = element("ul", "legend");
    this.tip = element("div", "tip");
    this.details = element("div", "details");
    this.tip.ariaLive = this.details.ariaLive = "polite";
    const titles = launch.scenes.map((scene) => scene.title);
    const views = chooser(titles, launch.first, (scene) => this.show(scene));
    const picture = element("div", "", this.maps, this.legend);
    this.root = element(
      "section",
      "pictures",
      views,
      this.caption,
      element("div", "beside", picture, this.details),
      this.tip,
    );
    new ResizeObserver(() => requestAnimationFrame(() => this.layOut())).observe(this.maps);
  }

  /** @param {number} number */
  show(number) {
    const scene = this.launch.scenes[number];
    this.scene = number;
    this.caption.textContent = `${scene.question}   ${scene.axes}`;
    this.heatmaps.clear();
    const figures = scene.layers.flatMap((layer, index) =>
      layer ? [this.figure(layer, index, scene.stretches)] : [],
    );
    this.maps.replaceChildren(...figures);
    this.layOut();
    for (const heatmap of this.heatmaps.values()) {
      const at = heatmap.layer.spots.findIndex((told) => this.history !== null && told?.[2] === this.history);
      const { box, columns } = heatmap.layer.window;
      if (at >= 0) return this.select(heatmap, [box[0] + Math.floor(at / columns), box[1] + (at % columns)]);
    }
    this.select(null, null);
  }

  /** @param {Layer} layer @param {number} index @param {boolean} stretches */
  figure(layer, index, stretches) {
    /** @type {Heatmap} */
    const heatmap = new Heatmap(layer, stretches, this.palette, {
      hover: (spot) => this.hover(heatmap, spot),
      select: (spot) => this.select(heatmap, spot),
    });
    this.heatmaps.set(index, heatmap);
    const tools = element(
      "span",
      "tools",
      button("−", () => heatmap.magnify(0.5), `Zoom out of ${layer.name}`),
      button("+", () => heatmap.magnify(2), `Zoom into ${layer.name}`),
    );
    const worst = layer.worst;
    if (worst) {
      const go = () => {
        heatmap.reveal(worst, true);
        this.select(heatmap, worst);
      };
      tools.prepend(button("Worst cell", go));
    }
    const name = element(
      "span",
      "",
      element("b", "", layer.name),
      " ",
      element("span", "quiet", layer.subtitle),
    );
    const [top, left, bottom, right] = layer.whole.box;
    const wide = layer.main || right - left > 3 * (bottom - top);
    return element(
      "figure",
      layer.main ? "main" : wide ? "wide" : "",
      element("figcaption", "", name, tools),
      heatmap.canvas,
    );
  }

  layOut() {
    for (const heatmap of this.heatmaps.values()) {
      const width = heatmap.canvas.clientWidth;
      if (width > 0) heatmap.resize(width, heatmap.layer.main ? 380 : 220);
    }
  }

  /** @param {Heatmap} heatmap @param {Spot} spot @returns {Node[]} */
  facts(heatmap, spot) {
    const told = heatmap.told(spot);
    if (told === undefined) {
      const shade = heatmap.shade(spot);
      const entry = this.launch.scenes[this.scene].legend.find(
        (one) => !one.border && shade >= one.shade && shade < one.shade + one.shades,
      );
      const [rows, columns] = heatmap.layer.whole.grain;
      const around = rows * columns > 1 ? `The worst of ${rows} × ${columns} spots here: ` : "";
      return [
        element("b", "", `${heatmap.layer.name}, row ${spot[0]}, column ${spot[1]} of this heatmap`),
        ...prose(
          `${around}${entry?.text.split(":")[0] ?? "nothing"}.\n\nA page this large has details only for a part.`,
        ),
      ];
    }
    const [title, ...words] = this.launch.tips[told?.[0] ?? -1] ?? [];
    if (!title) return [];
    return [
      element("b", "", title),
      element("dl", "", ...words.map((word, at) => element(at % 2 ? "dd" : "dt", "", word))),
    ];
  }

  /** @param {Heatmap} heatmap @param {Spot | null} spot */
  hover(heatmap, spot) {
    this.tip.replaceChildren(...(spot ? this.facts(heatmap, spot) : []));
    if (!spot) return;
    const canvas = heatmap.canvas.getBoundingClientRect();
    const { x, y } = heatmap.point([spot[0] + 1, spot[1] + 1]);
    const { width, height } = this.tip.getBoundingClientRect();
    const below = canvas.top + y + 8;
    this.tip.style.left = `${clamp(canvas.left + x + 8, 0, document.documentElement.clientWidth - width)}px`;
    this.tip.style.top = `${below + height < innerHeight ? below : Math.max(0, below - heatmap.spot.y - height - 16)}px`;
  }

  /** @param {Heatmap | null} chosen @param {Spot | null} spot */
  select(chosen, spot) {
    this.tip.replaceChildren();
    this.history = (spot && chosen?.told(spot)?.[2]) ?? null;
    const history = this.launch.histories[this.history ?? -1];
    for (const [index, heatmap] of this.heatmaps) {
      heatmap.selected = heatmap === chosen ? spot : null;
      heatmap.marks = history?.marks[this.scene].filter(([layer]) => layer === index) ?? [];
      heatmap.draw();
    }
    const story =
      history?.text.replaceAll("\n", "\n\n") ??
      (history === null ? "`--cell` tells what fed this cell." : "");
    const facts = chosen && spot ? this.facts(chosen, spot) : [];
    const hint =
      "Click a cell to see its writer and what fed it. In a heatmap, the wheel zooms and dragging pans.";
    this.details.replaceChildren(
      ...(facts.length > 0 ? [...facts, ...prose(story)] : [element("p", "quiet", hint)]),
    );
    this.writeLegend(history?.meanings ?? []);
  }

  /** @param {[Emphasis, string][]} meanings */
  writeLegend(meanings) {
    const { shades, named } = this.palette();
    /** @param {number[]} colours */
    const sample = (colours, className = "") => {
      const made = element("i", colours.length > 1 ? "strip" : className);
      made.style.background = `linear-gradient(to right, ${[colours[0], ...colours].map(css).join()})`;
      return made;
    };
    const entries = this.launch.scenes[this.scene].legend.map(
      ({ text, low, high, shade, shades: count, border }) => {
        const shown = sample(shades.slice(shade, shade + count), border ? "border" : "");
        return element("li", "", ...(low ? [`${text} ${low}`, shown, high] : [shown, text]));
      },
    );
    const marks = meanings.map(([emphasis, text]) =>
      element("li", "", sample([named[EMPHASIS_COLOURS[emphasis]]], "mark"), text),
    );
    this.legend.replaceChildren(...entries, ...marks);
  }

  repaint() {
    this.show(this.scene);
  }
}
