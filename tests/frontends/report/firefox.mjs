// Headless Firefox over Marionette, whose port is on the loopback interface and chosen by Firefox.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import fs from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { until } from "./waiting.mjs";

function writeProfile(profile, downloads) {
  const preferences = {
    "marionette.port": 0,
    "network.dns.disabled": true,
    "network.captive-portal-service.enabled": false,
    "network.connectivity-service.enabled": false,
    "browser.download.folderList": 2,
    "browser.download.dir": downloads,
    "browser.download.alwaysOpenPanel": false,
    "browser.download.viewableInternally.enabledTypes": "",
  };
  const lines = Object.entries(preferences).map(
    (entry) => `user_pref(${entry.map((each) => JSON.stringify(each))});\n`,
  );
  for (const each of [profile, downloads]) fs.mkdirSync(each);
  fs.writeFileSync(join(profile, "user.js"), lines.join(""));
}

/** A message is its length in bytes, a colon, and JSON. */
async function connectTo(port) {
  const socket = connect(port, "127.0.0.1");
  const replies = new EventEmitter();
  let unread = Buffer.alloc(0);
  socket.on("error", (error) => replies.emit("error", error));
  socket.on("data", (bytes) => {
    unread = Buffer.concat([unread, bytes]);
    for (let colon; (colon = unread.indexOf(":")) > 0;) {
      const end = colon + 1 + Number(unread.subarray(0, colon));
      if (unread.length < end) break;
      const message = JSON.parse(unread.subarray(colon + 1, end));
      unread = unread.subarray(end);
      replies.emit(Array.isArray(message) ? `reply ${message[1]}` : "greeting", message);
    }
  });
  await once(replies, "greeting");
  let sent = 0;
  return async (command, parameters = {}) => {
    const text = JSON.stringify([0, ++sent, command, parameters]);
    socket.write(`${Buffer.byteLength(text)}:${text}`);
    const [[, , error, result]] = await once(replies, `reply ${sent}`);
    if (error) throw new Error(`${command}: ${error.message}`);
    return result?.value;
  };
}

/** One tab, which does what that of chromium.mjs does. Its files go in `folder`. */
export async function launchFirefox(program, folder) {
  const [profile, downloads] = ["firefox", "firefox-downloads"].map((name) => join(folder, name));
  writeProfile(profile, downloads);
  const flags = ["--headless", "--marionette", "--no-remote", "--profile", profile];
  const child = spawn(program, flags, { stdio: "ignore", env: { ...process.env, HOME: profile } });
  const exited = once(child, "exit");
  process.on("exit", () => child.kill());
  const portFile = join(profile, "MarionetteActivePort");
  const send = await connectTo(
    await until(() => fs.existsSync(portFile) && Number(fs.readFileSync(portFile, "utf8"))),
  );
  await send("WebDriver:NewSession");
  await send("WebDriver:SetWindowRect", { width: 1200, height: 900 });

  const evaluate = (action, ...args) =>
    send("WebDriver:ExecuteScript", { script: `return (${action})(...arguments)`, args });

  return {
    name: "Firefox",
    evaluate,
    open: (file) => send("WebDriver:Navigate", { url: pathToFileURL(file).href }),
    // Its window cannot be as narrow as a phone, so the page's root is narrowed instead.
    resize: (width) =>
      evaluate((most) => {
        document.documentElement.style.cssText = `box-sizing: border-box; max-width: ${most}px`;
      }, width),
    print: () => send("WebDriver:Print", { page: { width: 21, height: 29.7 }, shrinkToFit: false }),

    async download(action, ...args) {
      await evaluate(action, ...args);
      const saved = (name) => name.endsWith(".svg") && fs.statSync(join(downloads, name)).size > 0;
      const name = await until(() => fs.readdirSync(downloads).find(saved));
      const text = fs.readFileSync(join(downloads, name), "utf8");
      fs.rmSync(join(downloads, name));
      return { name, text };
    },

    async close() {
      child.kill();
      await exited;
    },
  };
}
