// Drives Firefox for firefox_test.go. Each line of input is a command, and gets one line back.
import { createInterface } from "node:readline";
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
const [page] = await browser.pages();

const commands = {
  // The test waits for the page by itself.
  navigate: ({ text }) => page.evaluate((url) => location.assign(url), text),
  evaluate: ({ text }) => page.evaluate(`String(${text})`),
  click: ({ selector }) => page.click(selector),
  async press({ selector, text }) {
    if (selector) await page.focus(selector);
    for (const key of text) await page.keyboard.press({ "\t": "Tab", "\r": "Enter" }[key] ?? key);
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const command = JSON.parse(line);
  const answer = await commands[command.verb](command).then((value) => ({ value }), (error) => ({ error: String(error) }));
  console.log(JSON.stringify(answer));
}
await browser.close();
