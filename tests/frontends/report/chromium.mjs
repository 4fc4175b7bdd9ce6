// Headless Chromium over its debugging pipe, which needs no package and opens no port.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const FLAGS = [
  "--headless",
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-sync",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-dev-shm-usage",
  "--remote-debugging-pipe",
];

/** One tab. Its profile and downloads go in `folder`. */
export async function launchChromium(program, folder) {
  const sandbox = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  const child = spawn(
    program,
    [...FLAGS, ...sandbox, `--user-data-dir=${join(folder, "profile")}`],
    {
      stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
    },
  );
  const exited = once(child, "exit");
  const events = new EventEmitter();
  let unread = "";
  child.stdio[4].setEncoding("utf8").on("data", (text) => {
    const messages = (unread + text).split("\0");
    unread = messages.pop();
    for (const message of messages.map((each) => JSON.parse(each))) {
      events.emit(message.method ?? `reply ${message.id}`, message.params ?? message);
    }
  });

  let sent = 0;
  async function send(method, params = {}, sessionId = undefined) {
    const id = ++sent;
    child.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    const [reply] = await once(events, `reply ${id}`);
    if (reply.error) throw new Error(`${method}: ${reply.error.message}`);
    return reply.result;
  }

  const { targetId } = await send("Target.createTarget", { url: "about:blank" });
  const { sessionId } = await send("Target.attachToTarget", { targetId, flatten: true });
  const tab = (method, params) => send(method, params, sessionId);
  for (const domain of ["Page", "Runtime", "Log", "Network"]) await tab(`${domain}.enable`);
  await send("Browser.setDownloadBehavior", {
    behavior: "allowAndName",
    downloadPath: folder,
    eventsEnabled: true,
  });

  let seen = { messages: [], requests: [] };
  events.on("Runtime.consoleAPICalled", ({ args }) =>
    seen.messages.push(args.map((arg) => arg.description ?? arg.value).join(" ")),
  );
  events.on("Runtime.exceptionThrown", ({ exceptionDetails: { exception, text } }) =>
    seen.messages.push(exception?.description ?? text),
  );
  events.on("Log.entryAdded", ({ entry }) => seen.messages.push(entry.text));
  events.on("Network.requestWillBeSent", ({ request }) => seen.requests.push(request.url));

  /** Calls a function in the page. */
  async function evaluate(action, ...args) {
    const expression = `(${action})(...${JSON.stringify(args)})`;
    const { result, exceptionDetails } = await tab("Runtime.evaluate", {
      expression,
      awaitPromise: true,
      returnByValue: true,
      userGesture: true,
    });
    if (exceptionDetails) throw new Error(exceptionDetails.exception.description);
    return result.value;
  }

  return {
    name: "Chromium",
    evaluate,
    resize: (width) =>
      tab("Emulation.setDeviceMetricsOverride", {
        width,
        height: 800,
        deviceScaleFactor: 1,
        mobile: false,
      }),

    /** Gives a PDF on A4, in base 64. */
    print: async () =>
      (await tab("Page.printToPDF", { paperWidth: 8.27, paperHeight: 11.69 })).data,

    /** Gives the lists of the page's console messages and requests, which go on growing. */
    async open(file) {
      seen = { messages: [], requests: [] };
      const loaded = once(events, "Page.loadEventFired");
      await tab("Page.navigate", { url: pathToFileURL(file).href });
      await loaded;
      return seen;
    },

    /** Gives the name and text of the file that `action` makes the page save. */
    async download(action, ...args) {
      const begun = once(events, "Browser.downloadWillBegin");
      const ended = new Promise((resolve) =>
        events.on("Browser.downloadProgress", ({ state }) => state !== "inProgress" && resolve()),
      );
      await evaluate(action, ...args);
      const [[{ guid, suggestedFilename }]] = await Promise.all([begun, ended]);
      events.removeAllListeners("Browser.downloadProgress");
      return { name: suggestedFilename, text: await readFile(join(folder, guid), "utf8") };
    },

    async close() {
      send("Browser.close");
      await exited;
    },
  };
}
