// Tries the step-through page in a headless browser. view.rs writes the pages, and runs this
// beside them with the browser's path.

const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const { test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

/** @typedef {import("playwright-core").Page} Page */

const args = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"];

/** All that a step shows. @param {Page} page */
const shown = (page) =>
  page.evaluate(() => {
    const parts = document.querySelectorAll("#sentence, section:not(.idle)");
    return [...parts].map((part) => part.innerHTML).join();
  });
/** @param {Page} page */
const position = async (page) => Number(await page.inputValue("#slider"));
/** @param {Page} page @param {string} selector */
const text = async (page, selector) => (await page.textContent(selector)) ?? "";

/** @param {Page} page @param {string} words */
async function stepUntil(page, words) {
  while (!(await text(page, "#sentence")).includes(words)) {
    const before = await position(page);
    await page.keyboard.press("ArrowRight");
    assert.notEqual(await position(page), before, `no step says "${words}"`);
  }
}

/** @type {Record<string, [page: string, check: (page: Page) => Promise<void>]>} */
const CHECKS = {
  "steps both ways by key, button and slider": [
    "fibs",
    async (page) => {
      const seen = [];
      for (let step = 0; step < 12; step++) {
        assert.equal(await position(page), step);
        seen.push(await shown(page));
        await page.keyboard.press("ArrowRight");
      }
      assert.equal(new Set(seen).size, seen.length);
      for (const expected of [...seen].reverse()) {
        await page.keyboard.press("ArrowLeft");
        assert.equal(await shown(page), expected);
      }
      for (const step of [10, 7]) {
        await page.fill("#slider", `${step}`);
        assert.equal(await shown(page), seen[step]);
      }
      // The slider has the focus now, and must not take a second step of its own.
      await page.keyboard.press("ArrowRight");
      assert.equal(await position(page), 8);
      await page.click("#back");
      assert.equal(await shown(page), seen[7]);
      await page.keyboard.press("End");
      assert.equal(await text(page, "#output"), "3\n");
      await page.keyboard.press("Home");
      assert.equal(await text(page, "#output"), "");
    },
  ],

  "shows the expression, the frames and the nodes": [
    "fibs",
    async (page) => {
      await stepUntil(page, "Forces x1");
      assert.equal(await text(page, "#program mark.current"), "(+)");
      const thunk = await text(page, "#stack .update.new .pointer");
      assert.match(await text(page, "#stack .case.new"), /in\sfibs.*saves x2 = #\d+/);
      assert.match(
        await text(page, "#nodes .evaluating.overwritten"),
        RegExp(`${thunk}\\b.*f x y`),
      );
      for (const kind of ["thunk", "constructor"]) {
        assert.ok(await page.locator(`#nodes .${kind}`).count());
      }
      await page.keyboard.press("r");
      assert.ok((await text(page, "#sentence")).includes(`overwrites thunk ${thunk}`));
    },
  ],

  "shows markup in the source, its name and its output as text": [
    "markup",
    async (page) => {
      await page.keyboard.press("End");
      assert.equal(await text(page, "#program pre"), readFileSync("<i>.fl", "utf8"));
      assert.equal(await text(page, "h1"), "<i>.fl");
      assert.equal(await text(page, "#output"), "</script><img src=x>é\n");
      assert.equal(await page.locator("img, i").count(), 0);
      assert.equal(await page.locator("script").count(), 2);
    },
  ],

  "tells partial applications apart, and marks text after wide characters": [
    "markup",
    async (page) => {
      await stepUntil(page, "partial application");
      assert.match(await text(page, "#nodes .partial.new"), /wrap/);
      assert.equal(
        (await page.locator("#program mark.current").allTextContents()).join(""),
        'twice (wrap "") "</script><img src=x>é"',
      );
    },
  ],

  "goes from collection to collection": [
    "long",
    async (page) => {
      assert.match(await text(page, "#extent"), /window/);
      await page.keyboard.press("c");
      assert.match(await text(page, "#sentence"), /collector starts/);
      assert.match(await text(page, "#gauges"), /collecting/);
      await page.keyboard.press("c");
      assert.match(await text(page, "#sentence"), /collector has freed [1-9]/);
    },
  ],

  "keeps every node still, and the page small, over 10,000 steps": [
    "long",
    async (page) => {
      const { count, moved, stayed, elements, milliseconds } = await page.evaluate(() => {
        const slider = /** @type {HTMLInputElement} */ (document.querySelector("#slider"));
        const count = Number(slider.max) + 1;
        let [moved, stayed, elements, drawn] = [0, 0, 0, 0];
        const start = performance.now();
        // Runs of neighbouring steps, all along the slider.
        for (let first = 0; first < count; first += 1000) {
          let before = new Map();
          for (let step = first; step < Math.min(count, first + 10); step++, drawn++) {
            slider.value = `${step}`;
            slider.dispatchEvent(new Event("input"));
            const now = new Map();
            for (const node of document.querySelectorAll("#nodes > g")) {
              const { x, y } = node.querySelector(".outline")?.getBoundingClientRect() ?? {};
              const id = node.getAttribute("data-node");
              now.set(id, [x ?? 0, y ?? 0]);
              if (!before.has(id)) continue;
              // A thicker outline is no move.
              const [oldX, oldY] = before.get(id);
              if (Math.hypot(oldX - (x ?? 0), oldY - (y ?? 0)) < 3) stayed++;
              else moved++;
            }
            before = now;
            elements = Math.max(elements, document.querySelectorAll("*").length);
          }
        }
        return {
          count,
          moved,
          stayed,
          elements,
          milliseconds: (performance.now() - start) / drawn,
        };
      });
      console.log(`${count} steps, ${milliseconds.toFixed(1)} ms a step, ${elements} elements`);
      assert.ok(count >= 10_000 && stayed > 1000);
      assert.equal(moved, 0);
      assert.ok(elements < 2000, `${elements} elements`);
    },
  ],
};

test("the page", async (tests) => {
  const browser = await chromium.launch({ executablePath: process.argv[2], args, timeout: 0 });
  const page = await browser.newPage({ viewport: { width: 1440, height: 860 } });
  page.setDefaultTimeout(120_000);
  /** @type {string[]} */
  const events = [];
  page.on("request", (request) => events.push(request.url()));
  page.on("pageerror", (error) => events.push(error.message));
  // A request that the page's own policy refuses shows only here.
  page.on("console", (message) => events.push(message.text()));
  for (const [name, [file, check]] of Object.entries(CHECKS)) {
    await tests.test(name, async () => {
      const address = pathToFileURL(`${file}.html`).href;
      events.length = 0;
      await page.goto(address);
      await check(page);
      assert.deepEqual(events, [address], "the page asks for nothing, and reports no error");
    });
  }
  await browser.close();
});
