// The browsers in which pages are opened, and what must hold of every page in each of them.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";

import { launchChromium } from "./chromium.mjs";
import { desk, onDesk, succeed } from "./desk.mjs";
import { launchFirefox } from "./firefox.mjs";
import { describePage, isDrawn, layoutFaults, readMarks } from "./in_page.mjs";
import { until } from "./waiting.mjs";

export const PHONE = 390;
export const DESKTOP = 1100;

const [chromiumProgram, firefoxProgram] = process.argv.slice(3);
let browsers = await Promise.all([
  launchChromium(chromiumProgram, desk),
  ...(firefoxProgram ? [launchFirefox(firefoxProgram, desk)] : []),
]);
export const [chromium] = browsers;

/** Gives what the first browser gave. Every one has finished before a fault is thrown. */
export async function inEach(action) {
  const outcomes = await Promise.allSettled(browsers.map(action));
  outcomes.forEach(({ status, reason }, i) => {
    if (status === "rejected")
      throw new Error(`${browsers[i].name}: ${reason.message}`, { cause: reason });
  });
  return outcomes[0].value;
}

/** For a case that draws nothing in a way that the others do not, since Firefox is slow. */
export async function inChromiumAlone(check) {
  const all = browsers;
  browsers = [chromium];
  try {
    await check();
  } finally {
    browsers = all;
  }
}

export async function resize(browser, width) {
  await browser.resize(width);
  await until(() => browser.evaluate(isDrawn));
}

async function inspectIn(browser, file) {
  await browser.resize(PHONE);
  const seen = await browser.open(file);
  for (const width of [PHONE, DESKTOP]) {
    await resize(browser, width);
    assert.deepEqual(await browser.evaluate(layoutFaults), []);
  }
  const page = await browser.evaluate(describePage);
  if (browser === chromium) {
    assert.deepEqual(seen.messages, []);
    const requests = seen.requests.filter((url) => url !== "data:,");
    assert.deepEqual(requests, [pathToFileURL(file).href]);
  }
  assert.equal(page.injected, 0);
  // A warning may say that rules are undefined, and a production may be called so.
  assert.doesNotMatch(page.text, /(?<!are |→ )undefined|NaN|\bnull\b|\[object|cannot be drawn/);
  for (const { title, marks, broken } of page.charts) {
    assert.ok(marks > 0, `${title} is empty`);
    assert.ok(!broken, `${title} has a value that is no number`);
  }
  return page;
}

/** Opens a page in each browser, checks what must hold of every one, and describes it. */
export async function inspect(name, titles) {
  const pages = [];
  const page = await inEach(
    async (browser, i) => (pages[i] = await inspectIn(browser, onDesk(name))),
  );
  // So what a test finds in the first browser's tables holds of the others'.
  for (const other of pages.slice(1)) {
    for (const part of ["tables", "tiles", "facts"]) assert.deepEqual(other[part], page[part]);
    assert.equal(other.charts.length, page.charts.length);
  }
  const chart = (title) => page.charts.find((each) => each.title === title);
  for (const title of titles)
    assert.ok(chart(title), `no ${title} in ${page.charts.map((each) => each.title)}`);
  const table = (heading) =>
    page.tables.find(([row]) => row && heading in row) ?? assert.fail(`no table has ${heading}`);
  return { ...page, chart, table };
}

/** Runs a job, and gives its result with its page. */
export async function report(line, titles, ...more) {
  const result = JSON.parse(succeed(`${line} --json --report page.html`, ...more));
  return { result, ...(await inspect("page.html", titles)) };
}

/** Checks where a chart's marks of one kind stand. `wanted` is in order of x. */
export function checkMarks(page, title, kind, wanted, tolerance) {
  return inEach(async (browser) => {
    const drawn = await browser.evaluate(readMarks, page.charts.indexOf(page.chart(title)), kind);
    assert.equal(drawn.length, wanted.length);
    wanted.forEach((point, i) => {
      for (const [key, value] of Object.entries(point)) {
        const near = Math.abs(drawn[i][key] - value) < (key === "x" ? 0.2 : tolerance);
        assert.ok(near, `${title}: mark ${i} has ${key} ${drawn[i][key]}, not ${value}`);
      }
    });
  });
}

const squeezed = (text) => text.normalize("NFKC").replace(/\s/g, "");

/** Each text must be in the PDF as often as it is listed. What lies off the page does not count. */
function checkPdf(pdf, texts) {
  const options = { input: pdf, encoding: "utf8", maxBuffer: 1 << 28 };
  const printed = squeezed(execFileSync("pdftotext", ["-raw", "-", "-"], options));
  const counts = new Map();
  for (const text of texts.map(squeezed)) counts.set(text, (counts.get(text) ?? 0) + 1);
  const lost = [...counts].filter(([text, count]) => text && printed.split(text).length <= count);
  assert.deepEqual(lost, []);
  return printed;
}

/** Prints the page on A4, which must have every cell of every table, and leave the page as it was. */
export function checkPrinted(page) {
  return inEach(async (browser) => {
    const printed = checkPdf(Buffer.from(await browser.print(), "base64"), page.cells);
    assert.doesNotMatch(printed, /SaveasSVG|Showall|scroll(down|sideways)/);
    assert.deepEqual((await browser.evaluate(describePage)).tables, page.tables);
    assert.equal(await browser.evaluate(() => document.querySelectorAll("[open]").length), 0);
  });
}

/** Presses a chart's button, and has rsvg draw the file, with every label. Gives the file's name. */
export function saveChart(page, title) {
  return inEach(async (browser) => {
    const index = page.charts.indexOf(page.chart(title));
    const { name, text } = await browser.download(
      (at) => document.querySelectorAll("figure button")[at].click(),
      index,
    );
    assert.doesNotMatch(text, /<(script|b|image|use|foreignObject)\b/);
    const { texts } = (await browser.evaluate(describePage)).charts[index];
    checkPdf(execFileSync("rsvg-convert", ["--format=pdf"], { input: text }), texts);
    return name;
  });
}

export function closeBrowsers() {
  return inEach((browser) => browser.close());
}
