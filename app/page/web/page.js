// Lays a page out: its verdict, causes and sources, a lesson's steps and questions, and links.
"use strict";

/** @param {Status} status */
function statusLine({ tone, headline, detail }) {
  return element(
    "p",
    `status ${tone}`,
    element("b", "", headline),
    headline && detail ? `: ${detail}` : detail,
  );
}

/** @param {string} diff */
function diffBlock(diff) {
  const lines = diff.trimEnd().split(/\r?\n/);
  const kind = (/** @type {string} */ line) =>
    /^(--- "?a|\+\+\+ "?b)\//.test(line)
      ? "quiet"
      : ({ "+": "added", "-": "removed", "@": "quiet" }[line[0]] ?? "");
  return element("pre", "diff", ...lines.map((line) => element("span", kind(line), `${line}\n`)));
}

/** @param {CheckReport} report */
function reportParts(report) {
  const lines = report.sources.map(({ text }) =>
    text
      .replace(/^\uFEFF|\r?\n$/g, "")
      .split(/\r?\n/)
      .map((line) => element("span", "", `${line}\n`)),
  );
  const items = report.items.map(({ kind, title, text, diff, places }) => {
    const links = places.flatMap(([source, number]) => {
      const line = lines[source][number - 1];
      if (!line) return [];
      line.classList.add(kind);
      line.title += `${title}\n`;
      line.tabIndex = -1;
      return [" ", button(`${report.sources[source].name}:${number}`, () => line.focus())];
    });
    return element(
      "article",
      kind,
      element("h3", "", title, ...links),
      ...prose(text),
      ...(diff ? [diffBlock(diff)] : []),
    );
  });
  const sources = report.sources.map(({ name }, index) =>
    element("section", "", element("h3", "", name), element("pre", "source", ...lines[index])),
  );
  const calls = report.calls.map((call) => element("p", "quiet", element("code", "", call)));
  const notes = element("div", "notes", ...report.notes.flatMap(prose));
  const causes = items.filter((item) => item.className === "cause");
  const findings = items.filter((item) => item.className === "finding");
  return { status: statusLine(report.status), calls, causes, rest: [...findings, notes], sources };
}

/** Keeps `answered` hidden until a choice is made. @param {Question} question @param {HTMLElement} answered */
function questionBlock({ text, choices, right, answer }, answered) {
  const verdict = element("div", "answer");
  verdict.ariaLive = "polite";
  const choose = (/** @type {number} */ chosen) => {
    for (const [index, one] of buttons.entries()) {
      one.className = index === right ? "right" : index === chosen ? "wrong" : "";
      one.onclick = null;
      one.ariaDisabled = "true";
    }
    const opening = chosen === right ? "Right." : `No, the answer is: ${choices[right]}.`;
    verdict.replaceChildren(...prose(`${opening} ${answer}`));
    answered.hidden = false;
  };
  const buttons = choices.map((choice, index) => {
    const made = button("", () => choose(index));
    made.append(...prose(choice).flatMap((words) => [...words.childNodes]));
    return made;
  });
  answered.hidden = true;
  return element("section", "question", ...prose(text), element("div", "chooser", ...buttons), verdict);
}

/** @param {Link} link */
function linkTo({ file, title }) {
  const made = element("a", "", title);
  made.href = encodeURIComponent(file);
  return made;
}

/** @param {Link[]} links */
function indexRows(links) {
  return links.flatMap((link, index) => [
    ...(link.group !== (links[index - 1]?.group ?? "") ? [element("h2", "", link.group)] : []),
    element("div", "entry", linkTo(link), statusLine(link.status)),
  ]);
}

/** @param {Page} page @param {HTMLElement} main */
function showPage(page, main) {
  const dark = matchMedia("(prefers-color-scheme: dark)");
  const palette = () => (dark.matches ? page.dark : page.light);
  /** @type {Pictures | undefined} */
  let pictures;
  const paint = () => {
    for (const [name, colour] of Object.entries(palette().named)) {
      document.documentElement.style.setProperty(`--${name}`, css(colour));
    }
    pictures?.repaint();
  };
  dark.onchange = paint;
  paint();

  /** @param {Step} step */
  const stepBlock = (step) => {
    const shown = element("div", "");
    const showLaunch = (/** @type {number} */ index) => {
      pictures = step.launches[index] && new Pictures(step.launches[index], palette);
      shown.replaceChildren(pictures?.root ?? "");
    };
    const launches = chooser(
      step.launches.map((launch) => launch.title),
      0,
      showLaunch,
    );
    const { status, calls, causes, rest, sources } = reportParts(step.report);
    // A lesson's text speaks of the picture, so nothing stands between the two.
    const parts = step.title ? [status, launches, shown, ...causes] : [status, ...causes, launches, shown];
    const answered = element("div", "", ...parts, ...rest);
    const asked = step.question ? [questionBlock(step.question, answered)] : [];
    const heading = step.title ? [element("h2", "", step.title)] : [];
    const aside = element("div", "quiet", ...prose(step.aside ?? ""));
    return element(
      "div",
      "step",
      ...heading,
      ...prose(step.text),
      aside,
      ...calls,
      ...asked,
      answered,
      ...sources,
    );
  };

  // A step keeps its answer while the learner looks at another.
  /** @type {[HTMLElement, Pictures | undefined][]} */
  const blocks = [];
  const current = element("div", "");
  const showStep = (/** @type {number} */ index) => {
    blocks[index] ??= [stepBlock(page.steps[index]), pictures];
    pictures = blocks[index][1];
    current.replaceChildren(blocks[index][0]);
    pictures?.repaint();
  };
  const names = page.steps.map((step, index) => `${index + 1}. ${step.title}`);
  const isIndex = page.steps.length === 0 && !page.error;
  document.title = `${page.title} - gridlens`;
  main.replaceChildren(
    element("h1", "", page.title),
    ...prose(page.text),
    ...(page.error
      ? [
          statusLine({ tone: "broken", headline: "Could not check", detail: "" }),
          element("pre", "", page.error),
        ]
      : []),
    ...(page.steps.length > 0 ? [chooser(names, 0, showStep), current] : []),
    ...(isIndex ? indexRows(page.links) : [element("nav", "links", ...page.links.map(linkTo))]),
  );
}

(async () => {
  const packed = Uint8Array.from(atob(document.getElementById("data")?.textContent ?? ""), (byte) =>
    byte.charCodeAt(0),
  );
  const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  showPage(await new Response(unpacked).json(), /** @type {HTMLElement} */ (document.querySelector("main")));
})();
