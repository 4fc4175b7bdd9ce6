// What the tests ask of an open page. Each function runs in the browser, so it can use no other.

export function isDrawn() {
  return [String(document.body.clientWidth), "never"].includes(document.body.dataset.drawn);
}

/** A label's lines are joined by spaces, and a table's rows are keyed by their headings. */
export function describePage() {
  const all = (root, selector) => [...root.querySelectorAll(selector)];
  const words = (node) =>
    node.querySelector("tspan") ? all(node, "tspan").map(words).join(" ") : node.textContent;
  const texts = (root, selector) => all(root, selector).map(words);
  const charts = all(document, "figure").map((figure) => ({
    title: texts(figure, ".role-title-text text")[0],
    subtitle: texts(figure, ".role-title-subtitle text").join(),
    texts: texts(figure, "text"),
    axes: all(figure, ".role-axis-label").map((axis) => texts(axis, "text")),
    axisTitles: texts(figure, ".role-axis-title text"),
    legend: texts(figure, ".role-legend-label text"),
    fills: all(figure, ".role-mark.mark-rect > :first-child").map((bar) =>
      bar.getAttribute("fill"),
    ),
    marks: all(figure, ".role-mark > *").length,
    broken: /NaN|(?<!→ )undefined/.test(figure.innerHTML),
  }));
  const tables = all(document, "table").map((table) => {
    const headings = texts(table, "th");
    return all(table, "tbody tr").map((row) =>
      Object.fromEntries(texts(row, "td").map((cell, i) => [headings[i], cell])),
    );
  });
  return {
    charts,
    tables,
    injected: all(document, "b, img, script").length - 3,
    text: document.body.innerText,
    rows: texts(document, "tr"),
    cells: texts(document, "th, td"),
    facts: texts(document, "dd"),
    tiles: all(document, ".tiles > div").map((tile) => texts(tile, "span, strong").join(": ")),
  };
}

/** Whatever would be hard to read at the page's present width, with nothing folded away. */
export function layoutFaults() {
  const all = (root, selector) => [...root.querySelectorAll(selector)];
  const faults = [];
  const folded = all(document, "details:not([open])");
  for (const each of folded) each.open = true;
  for (const svg of all(document, "figure svg")) {
    const fault = (text) => faults.push(`${svg.querySelector(".role-title").textContent}: ${text}`);
    const frame = svg.getBoundingClientRect();
    const labels = all(svg, "text").filter((label) => label.textContent);
    // A box has room above and below its letters, and Firefox adds some all round.
    const boxes = labels.map((label) => {
      const { left, right, top, bottom } = label.getBoundingClientRect();
      const [across, down] = Math.abs(label.getScreenCTM().b) > 0.5 ? [2.5, 1] : [1, 2.5];
      return { left: left + across, right: right - across, top: top + down, bottom: bottom - down };
    });
    labels.forEach((label, i) => {
      const { a, b } = label.getScreenCTM();
      const size = parseFloat(getComputedStyle(label).fontSize) * Math.hypot(a, b);
      if (!(size >= 10)) fault(`${label.textContent} is ${size} px`);
      const { left, right, top, bottom } = boxes[i];
      if (left < frame.left || right > frame.right || top < frame.top || bottom > frame.bottom)
        fault(`${label.textContent} is cut off`);
      const under = boxes.findIndex(
        (box) => box.left < right && left < box.right && box.top < bottom && top < box.bottom,
      );
      if (under >= 0 && under < i)
        fault(`${label.textContent} overlaps ${labels[under].textContent}`);
    });
    for (const group of all(svg, ".role-axis-label, .role-legend")) {
      const names = all(group, "text").map((label) => label.textContent);
      if (new Set(names).size < names.length) fault(`labels are alike among ${names}`);
    }
  }
  if (document.body.scrollWidth > document.body.clientWidth + 1)
    faults.push("the page is too wide");
  for (const each of folded) each.open = false;
  return faults;
}

/**
 * Reads a chart's marks as a person would, against the numbers on its axes. An axis of names gives
 * positions from 0. Bars and error bars have a `low` and a `high`.
 */
export function readMarks(index, kind) {
  const figure = document.querySelectorAll("figure")[index];
  const [x, y] = [...figure.querySelectorAll(".role-axis-label")].map((labels, side) => {
    const ticks = [...labels.parentNode.querySelectorAll(".role-axis-tick line")].map(
      (tick) => new DOMPoint().matrixTransform(tick.getScreenCTM())["xy"[side]],
    );
    const numbers = [...labels.children].map((label) =>
      Number(label.textContent.replace("−", "-")),
    );
    const values = numbers.some(Number.isNaN) ? numbers.map((_, i) => i) : numbers;
    // Axes are drawn half a pixel off, to keep their lines sharp.
    return (at) =>
      values[0] + ((at + 0.5 - ticks[0]) * (values.at(-1) - values[0])) / (ticks.at(-1) - ticks[0]);
  });
  return [...figure.querySelectorAll(`.role-mark.mark-${kind} > :not([stroke-dasharray])`)]
    .map((mark) => {
      const box = mark.getBBox();
      const [from, to] = [
        new DOMPoint(box.x, box.y),
        new DOMPoint(box.x + box.width, box.y + box.height),
      ].map((corner) => corner.matrixTransform(mark.getScreenCTM()));
      return {
        x: x((from.x + to.x) / 2),
        y: y((from.y + to.y) / 2),
        low: y(to.y),
        high: y(from.y),
      };
    })
    .sort((a, b) => a.x - b.x);
}
