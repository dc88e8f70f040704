"use strict";
// Results reach the page only as text nodes, never as markup.

const PAGE = 200;
const FIRST_CAUSES = 50;
const OPEN_CAUSES = 1;
const MARKS = { passed: "✓", failed: "✗", known: "!", skipped: "–" };
const STATUSES = Object.keys(MARKS);
const FILTERS = ["status", "severity", "cause", "driver", "type"];
const NO_TYPE = "other";

const byId = (id) => document.getElementById(id);
const number = (n) => n.toLocaleString("en");
const data = JSON.parse(byId("data").textContent);

const cases = Object.entries(data.rows).flatMap(([status, rows]) =>
  rows.map((row) => {
    const words = row.slice(1, 8).map((index) => data.words[index]);
    const [driver, type, group, name, implementation, reason, severity] = words;
    const [bound, replay, explain, report, picture] = row.slice(8);
    const text = row[0];
    return {
      status, text, driver, type: type || NO_TYPE, group, name, implementation, reason, severity,
      bound, replay, explain, report, picture,
      haystack: [text, ...words].join("\n").toLowerCase(),
    };
  }),
);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function groupBy(items, key) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(item[key])) groups.set(item[key], []);
    groups.get(item[key]).push(item);
  }
  return groups;
}

const percent = (share) => (share > 0 && share < 0.01 ? "<1%" : `${Math.round(100 * share)}%`);

function picture(rows) {
  const canvas = element("canvas", "");
  [canvas.width, canvas.height] = [rows[0].length, rows.length];
  canvas.style.height = `${Math.max(1.5, Math.min(12, (20 * canvas.height) / canvas.width))}rem`;
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", "Where the wrong elements lie");
  const pen = canvas.getContext("2d");
  rows.forEach((row, y) => [...row].forEach((level, x) => {
    pen.fillStyle = `rgba(225, 45, 40, ${level > 0 ? 0.35 + (0.65 * level) / 9 : 0})`;
    pen.fillRect(x, y, 1, 1);
  }));
  const caption = "Wrong elements. The last axis runs across; the others, flattened, run down.";
  return element("figure", "", canvas, element("figcaption", "", caption));
}

function body(item) {
  const facts = [
    `in ${item.group}`,
    item.name && `entry ${item.name}`,
    item.implementation && `run by ${item.implementation}`,
    item.bound !== null && `${percent(item.bound)} of its bound used`,
  ];
  const text = element("div", "", element("p", "note", facts.filter(Boolean).join(" · ")));
  if (item.replay) {
    const commands = Object.entries({ replay: item.replay, explain: item.explain })
      .filter(([, command]) => command);
    const brief = commands.map(([name, command]) => `${name}:`.padEnd(9) + command).join("\n");
    text.append(element("pre", "", item.report ?? brief));
    for (const [name, command] of navigator.clipboard ? commands : []) {
      const copy = element("button", "", `Copy the ${name} command`);
      copy.onclick = () =>
        navigator.clipboard.writeText(command).then(() => (copy.textContent = "Copied"));
      text.append(copy, " ");
    }
  }
  return element("div", "body", text, ...(item.picture?.length ? [picture(item.picture)] : []));
}

function entry(item, open = false) {
  const summary = element("summary", "", element("b", item.status, item.status));
  summary.append(element("code", "", item.text));
  const note = [item.severity, item.reason].filter(Boolean).join(": ");
  if (note) summary.append(element("span", "note", note));
  const details = element("details", "", summary);
  details.addEventListener("toggle", () => details.append(body(item)), { once: true });
  details.open = open;
  return details;
}

let matching = [];

function showMore() {
  const from = byId("list").childElementCount;
  byId("list").append(...matching.slice(from, from + PAGE).map((item) => entry(item)));
  const shown = byId("list").childElementCount;
  byId("more").hidden = shown === matching.length;
  const part = byId("more").hidden ? "" : `; the first ${number(shown)} are shown`;
  byId("count").textContent = `${number(matching.length)} of ${number(cases.length)} match${part}`;
}

function filter() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const chosen = FILTERS
    .map((key) => [key, byId(key).value])
    .filter(([, value]) => value);
  matching = cases.filter((item) =>
    chosen.every(([key, value]) => item[key] === value) &&
    words.every((word) => item.haystack.includes(word)));
  byId("list").replaceChildren();
  showMore();
}

function linkToCases(button, choice) {
  button.onclick = () => {
    for (const id of ["search", ...FILTERS]) byId(id).value = choice[id] ?? "";
    filter();
    byId("cases").scrollIntoView();
  };
  return button;
}

function cell(items, choice) {
  if (!items) return element("td", "");
  const groups = groupBy(items, "status");
  const counts = STATUSES.filter((status) => groups.has(status)).flatMap((status) => {
    const count = element("span", status, `${MARKS[status]}${number(groups.get(status).length)}`);
    count.title = status;
    return [count, " "];
  });
  const button = linkToCases(element("button", "", ...counts), choice);
  return element("td", groups.has("failed") ? "alarm" : "", button);
}

function boundCell(items) {
  const passed = items.filter((item) => item.status === "passed");
  const bounded = passed.filter((item) => item.bound !== null);
  if (!bounded.length) {
    return element("td", "note", passed.some((item) => item.type !== NO_TYPE) ? "exact" : "");
  }
  bounded.sort((a, b) => a.bound - b.bound);
  const [median, worst] = [bounded[bounded.length >> 1], bounded.at(-1)];
  const levels = [worst, median].map(({ bound }) => {
    const level = element("i", "");
    level.style.width = `${Math.min(100, 100 * bound)}%`;
    return level;
  });
  const label = `median ${percent(median.bound)}, most ${percent(worst.bound)}`;
  const button = element("button", "", element("span", "bar", ...levels), label);
  button.title = worst.text;
  return element("td", "", linkToCases(button, { search: worst.text }));
}

function showHeader() {
  document.title = `opval ${data.verdict}: ${data.environment.product ?? data.environment.engine}`;
  byId("verdict").append(element("span", data.verdict, data.verdict));
  byId("totals").replaceChildren(...STATUSES.map((status) => {
    const count = data.rows[status].length;
    return element("span", count ? status : "skipped", `${number(count)} ${status}`);
  }));
  byId("shortfall").textContent = data.shortfall;
  byId("shortfall").hidden = !data.shortfall;
  byId("shortfall").after(...data.notes.map((note) => element("p", "note", note)));
  for (const [name, value] of Object.entries(data.environment)) {
    byId("environment").append(element("div", "", element("dt", "", name), element("dd", "", value)));
  }
}

function showCauses() {
  const failures = cases.filter((item) => item.status === "failed");
  byId("failures").hidden = !failures.length;
  data.causes.forEach((cause, index) => {
    const key = String(index + 1);
    for (const row of cause.rows) failures[row].cause = key;
    byId("cause").append(new Option(`cause ${key}`, key));
    if (index >= FIRST_CAUSES) return;
    const count = `${number(cause.rows.length)} ${cause.rows.length > 1 ? "cases" : "case"}`;
    const list = linkToCases(element("button", "", count), { cause: key });
    const title = element("p", "", element("b", cause.severity, cause.severity), list, cause.title);
    const smallest = { ...failures[cause.smallest], report: cause.report };
    byId("causes").append(element("li", "", title, entry(smallest, index < OPEN_CAUSES)));
  });
  const all = linkToCases(byId("all-failures"), { status: "failed" });
  all.textContent = `List all ${number(failures.length)} failures`;
  all.hidden = failures.length < 2;
}

function showMatrix(drivers, types) {
  const headings = ["driver", ...types, "bound used"].map((name) => element("th", "", name));
  byId("matrix").append(element("tr", "", ...headings));
  for (const [driver, items] of drivers) {
    const byType = groupBy(items, "type");
    const cells = types.map((type) => cell(byType.get(type), { driver, type }));
    byId("matrix").append(element("tr", "", element("th", "", driver), ...cells, boundCell(items)));
  }
}

const drivers = [...groupBy(cases, "driver")].sort(([a], [b]) => a.localeCompare(b));
const types = [...groupBy(cases, "type")]
  .sort(([a, one], [b, other]) => (a === NO_TYPE) - (b === NO_TYPE) || other.length - one.length)
  .map(([type]) => type);
const choices = {
  status: STATUSES,
  severity: [...groupBy(cases, "severity").keys()].filter(Boolean),
  driver: drivers.map(([driver]) => driver),
  type: types,
};
for (const [id, values] of Object.entries(choices)) {
  byId(id).append(...values.map((value) => new Option(value, value)));
}
byId("filters").addEventListener("input", filter);
byId("more").onclick = showMore;
showHeader();
showCauses();
showMatrix(drivers, types);
filter();
