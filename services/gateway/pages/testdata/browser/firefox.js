// Drives Firefox for firefox_test.go. Each line of input is a command, and gets one line back.
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import puppeteer from "puppeteer-core";

const [executablePath, downloads] = process.argv.slice(2);
const browser = await puppeteer.launch({
  browser: "firefox",
  executablePath,
  timeout: 120_000,
  defaultViewport: { width: 1280, height: 800 },
  extraPrefsFirefox: {
    // Automation turns the back-forward cache off, and people have it on.
    "fission.bfcacheInParent": true,
    "browser.download.folderList": 2,
    "browser.download.dir": downloads,
    "browser.download.alwaysOpenPanel": false,
    "dom.ipc.processPrelaunch.enabled": false,
  },
});
const page = await browser.newPage();

// find waits for an element, and returns the value of an expression about it. Puppeteer's
// own selectors run in a sandbox, which fails now and then after a navigation.
async function find(selector, expression) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await setTimeout(50)) {
    const found = await page.evaluate(`(e => e?.checkVisibility() && (${expression}))(document.querySelector(${JSON.stringify(selector)}))`).catch(() => null);
    if (found) return found;
  }
  throw new Error("no such element is in sight");
}

const commands = {
  // The test waits for the page by itself.
  navigate: ({ text }) => page.evaluate((url) => location.assign(url), text),
  evaluate: ({ text }) => page.evaluate(`String(${text})`),
  async click({ selector }) {
    const { x, y, width, height } = await find(selector, "e.getClientRects()[0].toJSON()");
    await page.mouse.click(x + width / 2, y + height / 2);
  },
  async press({ selector, text }) {
    await page.bringToFront(); // Enter presses a button only in the active tab.
    if (selector) await find(selector, "e.focus(), true");
    for (const key of text) await page.keyboard.press({ "\t": "Tab", "\r": "Enter" }[key] ?? key);
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const command = JSON.parse(line);
  const answer = await commands[command.verb](command).then((value) => ({ value }), (error) => ({ error: String(error) }));
  console.log(JSON.stringify(answer));
}
await browser.close();
