// Uses the replay pages as a reader would. test_replay.sh writes them, and passes the browser and their folder.
"use strict";
/* eslint-env node */
const assert = require("assert/strict");
const fs = require("fs");
const path = require("path");
const {launch} = require("./test_replay_browser.js");

const [program, folder] = process.argv.slice(2);
const read = name => fs.readFileSync(path.join(folder, name), "utf8");

// What the game printed, and the records behind its page: the page must agree with both.
const story = [...read("ambush.txt").matchAll(/^ *(\d+) {2}(.*)$/gm)].map(([, tick, line]) => ({tick: Number(tick), line}));
const lastTick = Number(read("ambush.txt").match(/tick=(\d+)/)[1]);
const trace = JSON.parse(read("ambush.html").match(/<script id="trace".*?>(.*)<\/script>/s)[1]);
const tickOf = part => story.find(({line}) => line.includes(part)).tick;

let page, opened;

async function visit(name) {
  if (name !== opened) await page.open(path.join(folder, `${opened = name}.html`));
  await Promise.all(["Escape", "Home", "0"].map(key => page.press(key)));
}

const tick = async () => Number((await page.text("#clock")).split(" ")[1]);
const matches = async (selector, pattern) => assert.match(await page.text(selector), pattern);

// Where a unit is on the screen at a tick, while the whole map is in view.
async function positionOf(name, atTick) {
  const id = trace.records.find(([, kind, , text]) => kind === "unit" && trace.texts[text] === name)[2];
  const [, , , x, y] = trace.records.filter(([when, kind, who]) => kind === "move" && who === id && when <= atTick).pop();
  const [, , , , width, height] = trace.records.find(([, kind]) => kind === "map");
  const box = await page.box("#map"), scale = Math.min(box.width / width, box.height / height);
  return [box.x + box.width / 2 + (x - width / 2) * scale, box.y + box.height / 2 + (y - height / 2) * scale];
}

const colourAt = (x, y) => page.run((left, top) => {
  const map = document.getElementById("map"), box = map.getBoundingClientRect();
  return [...map.getContext("2d").getImageData(left - box.x, top - box.y, 1, 1).data].slice(0, 3);
}, x, y);

const tests = {
  async the_log_tells_the_story_in_order_with_causes_first() {
    await visit("ambush");
    await matches("#title", /^Ambush at the pass$/);
    assert.deepEqual(await page.texts("#log .story"), story.map(each => each.tick + each.line));
    await matches("#log .row", /\d+sighted: .*\n\d+ambush_warningfired\n\d+Squad: "Contact!/);
    await page.click("#message");
    assert.deepEqual(await page.texts("#log .message"), []);
    await page.click("#message");
    await matches("#log .message", /encounter\.died: raider/);
  },

  async the_slider_and_the_keys_move_the_clock() {
    await visit("ambush");
    await page.click("#slider");
    const middle = await tick();
    assert.ok(Math.abs(middle - lastTick / 2) < 3, `the middle is tick ${middle}`);
    await page.press("ArrowRight");
    assert.equal(await tick(), middle + 1);
    await page.press("ArrowLeft", true);
    assert.equal(await tick(), middle - 9);
    await page.press("End");
    await page.press("ArrowRight");
    assert.equal(await tick(), lastTick);
    await page.press("Home");
    await page.press("ArrowDown");
    assert.equal(await tick(), story[0].tick);
  },

  async it_plays_pauses_and_stops_at_the_end() {
    const until = test => page.run(`async () => {
      while (!${test}.test(document.querySelector("footer").textContent)) await new Promise(requestAnimationFrame);
    }`);
    await visit("ambush");
    await page.click("#play");
    await until(/tick [1-9]/);
    await page.press(" ");
    await matches("#play", /Play/);
    await page.press("End");
    await page.press("ArrowLeft");
    await page.press(" ");
    await until(/Play/);
    assert.equal(await tick(), lastTick);
  },

  async objectives_follow_the_clock() {
    await visit("ambush");
    await matches("#objectives .inactive", /Destroy the ambushers/);
    await page.click("#log .story", "New objective: Destroy");
    await page.press("ArrowRight");
    await matches("#objectives .active", /Destroy the ambushers0 \/ 7/);
    await page.click("#objectives .row", "Destroy");
    assert.equal(await tick(), tickOf("Objective done: Destroy"));
    await matches("#objectives .succeeded", /Destroy the ambushers/);
  },

  async a_click_on_a_unit_shows_its_stack_and_why_it_chose() {
    const {tick: atTick, line} =
      story.find(each => each.line.includes("chooses to attack") && each.tick > tickOf("New objective: Destroy"));
    const [, name, target] = line.toLowerCase().match(/(.*) chooses to attack (.*)\./);
    await visit("ambush");
    await page.click("#log .story", line);
    const position = await positionOf(name, atTick);
    assert.deepEqual(await colourAt(...position), [0x6c, 0xb2, 0xff]);
    // Others may stand on the same cell.
    for (let clicks = 0; clicks < 5 && !(await page.text("#detail h1")).startsWith(name); clicks++) await page.clickAt(...position);
    await matches("#detail h1", new RegExp(`^${name}`));
    await matches("#detail h2, #detail p", /State stack.*\nattack[^]*Why it chose/);
    await matches("#detail p", new RegExp(`attack ${target}: chosen\n +target_threat`));
    await page.press("ArrowLeft", true);
    await matches("#detail p", /^advance.*\n {2}walk[^]*advance: chosen/);

    await page.press("+");
    const box = await page.box("#map");
    assert.deepEqual(await colourAt(box.x + box.width / 2 - 3, box.y + box.height / 2), [0x6c, 0xb2, 0xff]);
    await page.clickAt(box.x + 20, box.y + 100);
    await matches("#detail", /Click a unit/);
  },

  async a_click_on_a_trigger_shows_why_it_did_or_did_not_fire() {
    await visit("ambush");
    await page.click("#triggers .row", "ambush_warning");
    await matches("#detail", /has not received its message/);
    await page.click("#detail button", "Later");
    assert.equal(await tick(), tickOf("It's an ambush"));
    await matches("#detail", /fired at tick.*has_tag.*: yes/);
    await page.click("#log .refused", "ambush_warning");
    await matches("#detail", /did not fire at tick \d+: it had fired as often as it may/);
    await page.click("#detail button", "Earlier");
    await matches("#detail h1", /ambush_warningfired/);
  },

  async the_call_tree_nests_and_folds() {
    await visit("ambush");
    await page.click("#show-profile");
    await matches("#profile > details > summary", new RegExp(`^tick${lastTick}\\d+\\.\\d{3}`, "m"));
    await matches("#profile > details > details > summary", /^sleep\.update/m);
    await page.click("#profile summary", "tick");
    await matches("#profile details:not([open]) > summary", /^tick/);
    await page.click("#show-log");
  },

  async a_replay_of_a_loaded_game_starts_where_it_was_saved() {
    await visit("loaded");
    assert.equal(await tick(), 300);
    await matches("#triggers .fired", /briefing/);
    await matches("#units", /soldier 1.*raider 5/);
    assert.deepEqual(await page.texts("#log .story"), story.filter(each => each.tick > 300).map(each => each.tick + each.line));
  },

  async a_missions_markup_stays_text_and_a_false_condition_is_shown() {
    await visit("mission");
    assert.equal(await page.text("#title"), "</title></script><b>Title</b>");
    assert.equal(await page.text("#objectives span"), "<!-- <script> \"Goal\" &amp;");
    await page.click("#log .story", "<i>Ann</i>: \"</script><img src=x> \u{1F600}\"");
    await page.click("#triggers .refused", "too_few");
    await matches("#detail p", /its condition did not hold[^]*count.*: no/);
    await matches("#detail b.no", /^no$/);
  },

  async any_hosts_text_stays_text() {
    const text = "\"'\\`${1}` </script><!--<script><img src=x>&lt; \u{1F600} \uFFFD";
    const shows = async (selector, whole = text) => assert.ok((await page.texts(selector)).includes(whole), selector);
    await visit("awkward");
    assert.equal(await tick(), Number.MAX_SAFE_INTEGER);
    for (const selector of ["title", "#title", "#caption", "#units span", "#triggers span", "#log .story span", "#profile span"]) {
      await shows(selector);
    }
    await shows("#objectives span", `${text} (${text})`);
    await shows("#log .message span", `${text}: ${text}`);
    await page.click("#map");
    await shows("#detail h2", `${text}since tick ${Number.MAX_SAFE_INTEGER}`);
    await shows("#detail p");
    await page.click("#map");
    await matches("#detail h1", /^18446744073709551614/);
    await page.click("#log .trigger");
    await shows("#detail p");
    assert.deepEqual(await page.texts("img"), []);
  },

  async a_long_log_is_paged_maps_are_layered_and_unknown_records_are_skipped() {
    await visit("grown");
    const {x, y, width, height} = await page.box("#map"), right = [x + width * 0.75, y + height / 2];
    assert.deepEqual(await colourAt(...right), [255, 0, 0]);
    assert.equal((await page.texts("#log .row")).length, 500);
    await page.click("#log button", "Later lines");
    await page.click("#log .row", "501fired");
    assert.equal(await tick(), 501);
    await page.press("End");
    await matches("#log .row", /^50000fired$/);
    assert.deepEqual(await colourAt(...right), [0, 0, 255]);

    // Zoomed in and dragged to the right, the map shows only its red half.
    await page.press("+");
    await page.mouse("mousePressed", x + 10, right[1]);
    await page.mouse("mouseMoved", x + width - 10, right[1], {buttons: 1});
    await page.mouse("mouseReleased", x + width - 10, right[1]);
    assert.deepEqual(await colourAt(x + width - 50, right[1]), [255, 0, 0]);
  },

  async an_empty_trace_opens_and_a_newer_one_is_refused() {
    await visit("empty");
    await matches("#clock", /tick 0 of 0/);
    await visit("newer");
    await matches("body", /cannot be shown.*version 1/);
  },
};

async function takePicture(file) {
  await visit("ambush");
  await page.click("#log .story", "Medic 1 chooses to attack");
  await page.click("#units .row", "soldier 3");
  await Promise.all(["+", "+"].map(key => page.press(key)));
  await page.run(() => document.activeElement.blur());
  await page.run(() => document.querySelector("#log .later").scrollIntoView({block: "end"}));
  await page.mouse("mouseMoved", 600, 100, {button: "none"});
  fs.writeFileSync(file, await page.screenshot());
}

async function main() {
  page = await launch(program, path.join(folder, "browser"));
  if (process.env.SCREENSHOT) await takePicture(process.env.SCREENSHOT);
  for (const [name, test] of Object.entries(tests)) {
    try {
      await test();
      assert.deepEqual(page.errors, []);
      assert.equal(page.requests.length, 1, `it loads more than itself: ${page.requests}`);
      console.log(`[       OK ] ${name}`);
    } catch (error) {
      console.log(`${error.stack}\n[  FAILED  ] ${name}`);
      process.exitCode = 1;
      opened = undefined;
    }
  }
  await page.close();
}

main();
