// Drives a headless Chromium over its DevTools pipe, with real mouse and key events. It opens only files.
"use strict";
/* eslint-env node */
const {spawn} = require("child_process");
const {once} = require("events");
const {pathToFileURL} = require("url");

const FLAGS = [
  "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
  "--disable-component-update", "--disable-sync", "--remote-debugging-pipe",
  ...process.getuid() === 0 ? ["--no-sandbox"] : [], // it does not start as root otherwise
];
const SHIFT = 8;

async function launch(program, profileFolder) {
  const child = spawn(program, [...FLAGS, `--user-data-dir=${profileFolder}`, "about:blank"],
                      {stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"]});
  const exited = once(child, "exit");
  const waiting = new Map();
  const errors = [], requests = [];
  let sent = 0, unread = "", onLoad = () => {};

  function receive({id, result, error, method, params}) {
    if (id) waiting.get(id)(error ? Promise.reject(Error(error.message)) : result);
    if (method === "Page.loadEventFired") onLoad();
    if (method === "Network.requestWillBeSent") requests.push(params.request.url);
    const isError = method === "Log.entryAdded" && params.entry.level === "error";
    if (isError || method === "Runtime.exceptionThrown") errors.push(JSON.stringify(params));
  }
  child.stdio[4].setEncoding("utf8").on("data", data => {
    const messages = (unread + data).split("\0");
    unread = messages.pop();
    messages.forEach(message => receive(JSON.parse(message)));
  });

  const call = (method, params, sessionId) => Promise.race([
    new Promise(resolve => {
      waiting.set(++sent, resolve);
      child.stdio[3].write(`${JSON.stringify({id: sent, method, params, sessionId})}\0`);
    }),
    exited.then(() => Promise.reject(Error("the browser has exited"))),
  ]);
  const {targetId} = await call("Target.createTarget", {url: "about:blank"});
  const {sessionId} = await call("Target.attachToTarget", {targetId, flatten: true});
  const send = (method, params) => call(method, params, sessionId);
  await Promise.all(["Page", "Runtime", "Network", "Log"].map(domain => send(`${domain}.enable`)));

  // Runs a function in the page, and gives what it returns.
  async function run(code, ...values) {
    const expression = `(${code})(...${JSON.stringify(values)})`;
    const {result, exceptionDetails} = await send("Runtime.evaluate", {expression, returnByValue: true, awaitPromise: true});
    if (exceptionDetails) throw Error(result.description);
    return result.value;
  }

  const mouse = (type, x, y, more) => send("Input.dispatchMouseEvent", {type, x, y, button: "left", clickCount: 1, ...more});

  const page = {
    run,
    mouse,
    errors,
    requests,
    resize: (width, height) => send("Emulation.setDeviceMetricsOverride", {width, height, deviceScaleFactor: 1, mobile: false}),

    async open(path) {
      errors.length = requests.length = 0;
      await Promise.all([new Promise(resolve => onLoad = resolve), send("Page.navigate", {url: pathToFileURL(path).href})]);
    },

    texts: selector => run(all => [...document.querySelectorAll(all)].map(each => each.textContent), selector),
    text: async selector => (await page.texts(selector)).join("\n"),

    // Scrolls to the first match that holds `text`, and gives its rectangle.
    box: (selector, text = "") => run((all, part) => {
      const found = [...document.querySelectorAll(all)].find(each => each.textContent.includes(part));
      if (!found) throw Error(`no ${all} holds "${part}"`);
      found.scrollIntoView({block: "nearest"});
      return found.getBoundingClientRect().toJSON();
    }, selector, text),

    clickAt: (x, y) => Promise.all([mouse("mousePressed", x, y), mouse("mouseReleased", x, y)]),

    async click(selector, text) {
      const {x, y, width, height} = await page.box(selector, text);
      await page.clickAt(x + width / 2, y + height / 2);
    },

    press: (key, shift) => Promise.all(["keyDown", "keyUp"].map(
      type => send("Input.dispatchKeyEvent", {type, key, text: key.length === 1 ? key : "", modifiers: shift ? SHIFT : 0}))),

    screenshot: async () => Buffer.from((await send("Page.captureScreenshot")).data, "base64"),

    async close() {
      call("Browser.close").catch(() => {}); // it may exit before it answers
      await exited;
    },
  };
  await page.resize(1400, 800);
  return page;
}

module.exports = {launch};
