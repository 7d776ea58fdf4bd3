"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const MOST_PRICE = 1e18;

// Paper cannot be unfolded.
let closed = [];
addEventListener("beforeprint", () => {
  closed = all("details:not([open])");
  for (const fold of closed) fold.open = true;
});
addEventListener("afterprint", () => closed.forEach((fold) => (fold.open = false)));

if (document.getElementById("steps")) explore(document.getElementById("explorer"));

function explore(section) {
  const steps = JSON.parse(document.getElementById("steps").textContent);
  const grouping = new RegExp(`^(?:${steps.grouping})$`, "u");
  const slider = section.querySelector("#slider");
  const form = section.querySelector("#prices");
  const message = section.querySelector("#unread");
  const inputs = all("input[name]", form);
  const markers = all(".marker", section).map((node) => ({ node, ...JSON.parse(node.dataset.trail) }));
  const costCharts = markers.filter((one) => one.node.ownerSVGElement.querySelector(".live-cost")).map(costChart);
  const show = (name, text) => (section.querySelector(`[data-show="${name}"]`).textContent = text);

  // The bill at every step, then for flagging nothing and for flagging everyone.
  function bills({ miss = 0, false_alarm: alarm = 0, flag = 0, caught: hit = 0, correct_pass: pass = 0 }) {
    const alarms = [...steps.false_alarms, 0, steps.negatives];
    return [...steps.caught, 0, steps.positives].map(
      (caught, step) =>
        caught * (hit + flag) + alarms[step] * (alarm + flag) + (steps.positives - caught) * miss +
        (steps.negatives - alarms[step]) * pass + (steps.by_row?.[step] ?? 0),
    );
  }

  function update() {
    const step = slider.valueAsNumber;
    const prices = Object.fromEntries(inputs.map((input) => [input.name, priceIn(input, grouping)]));
    const costs = bills(prices);
    const unread = inputs.filter((input) => prices[input.name] === null || Math.abs(prices[input.name]) > MOST_PRICE);
    const valid = !unread.length;
    const priced = valid && (steps.by_row || costCharts.length || inputs.some((input) => input.value));
    const repriced = valid && inputs.some((input) => prices[input.name] !== Number(input.defaultValue));
    for (const input of inputs) input.setAttribute("aria-invalid", unread.includes(input));
    const problems = unread.map((input) => problemWith(input, prices[input.name])).join("\n");
    if (message.textContent !== problems) message.textContent = problems; // or it is announced at every step
    section.classList.toggle("unpriced", !valid);
    for (const [name, texts] of Object.entries(steps.texts)) show(name, texts[step]);
    show("cost", priced ? money(costs[step], steps) : "-");
    show("nothing", priced ? money(costs.at(-2), steps) : "-");
    const { threshold, caught, false_alarms } = steps.texts;
    slider.setAttribute("aria-valuetext", `${threshold[step]}: ${caught[step]} caught, ${false_alarms[step]} false alarms`);
    section.classList.toggle("repriced", repriced);
    section.querySelector("#repriced").hidden = !repriced;
    if (valid) for (const redraw of costCharts) redraw(repriced ? costs : null, steps.locale);
    for (const { node, x, y, top } of markers) {
      const height = y ? y[step] : 0;
      node.setAttribute("visibility", x[step] === null || height === null ? "hidden" : "visible");
      node.setAttribute("transform", `translate(${x[step] ?? 0} ${y ? Math.max(height, top) : 0})`);
    }
  }

  section.addEventListener("input", update);
  section.querySelector("#restore").addEventListener("click", () => {
    form.reset();
    slider.value = slider.defaultValue;
    update();
  });
  for (const control of all(".control", section)) control.hidden = false;
  update();
}

// A price as the command line reads it, or null: Python's float, or digits grouped as its pattern allows.
// Only a field that began empty, and so shows a 0, may be left empty.
function priceIn({ value, required }, grouping) {
  if (!value && !required) return 0;
  const grouped = grouping.test(value.trim());
  const text = (grouped ? value.replaceAll(",", "") : value).replace(/\p{Nd}/gu, digit).replace(/(\d)_(?=\d)/g, "$1");
  return /^\s*[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?\s*$/i.test(text) ? Number(text) : null;
}

// Unicode keeps each script's digits in a row, from zero.
function digit(letter) {
  let place = 0;
  while (/\p{Nd}/u.test(String.fromCodePoint(letter.codePointAt(0) - place - 1))) place++;
  return place % 10;
}

function problemWith(input, price) {
  const fix = !input.value.trim() ? "has no price. Type 0 if it costs nothing"
    : price === null ? "has a price that is not a number. Write it like 15000, 15,000 or 12.5"
    : "has a price too large to add up";
  return `No bill: “${input.labels[0].textContent.trim()}” ${fix}.`;
}

// Returns a function that draws the chart for other bills or, given none, as it first was.
// The grid stays where it is, and its labels change.
function costChart(marker) {
  const svg = marker.node.ownerSVGElement;
  const paths = ["cost", "nothing", "everyone"].map((name) => svg.querySelector(`.live-${name} path`));
  const ticks = all(".live-tick text", svg);
  const first = { y: marker.y, paths: paths.map((path) => path.getAttribute("d") ?? ""), ticks: ticks.map((tick) => tick.textContent) };

  function drawn(costs, locale) {
    const plain = costs.slice(-2); // as in the first drawing, a far dearer rule runs off the top
    const least = Math.min(0, ...costs);
    const reach = Math.min(...plain) - least;
    const most = Math.max(...costs) - least > 3 * reach ? least + 1.5 * reach : Math.max(...costs);
    const gaps = ticks.length - 1;
    const [low, size] = roundScale(least, most > least ? most : Math.max(...costs, least + 1), gaps);
    const place = (cost) => marker.bottom - ((cost - low) / (size * gaps)) * (marker.bottom - marker.top);
    const y = costs.map(place);
    const points = marker.x.flatMap((x, step) => (x === null ? [] : [`${x} ${y[step]}`]));
    const compact = new Intl.NumberFormat(locale, { notation: "compact", maximumSignificantDigits: 3 });
    return {
      y,
      paths: [`M${points.join("L")}`, ...plain.map((cost) => `M0 ${place(cost)}H${svg.viewBox.baseVal.width}`)],
      ticks: ticks.map((_, tick) => compact.format(low + tick * size)),
    };
  }

  return (costs, locale) => {
    const now = costs ? drawn(costs, locale) : first;
    marker.y = now.y;
    paths.forEach((path, index) => path.setAttribute("d", now.paths[index]));
    ticks.forEach((tick, index) => (tick.textContent = now.ticks[index]));
  };
}

// The lowest tick, and the smallest round gap of which so many span the range.
function roundScale(least, most, gaps) {
  const power = 10 ** Math.floor(Math.log10((most - least) / gaps));
  const scales = [1, 2, 2.5, 5, 10, 20].map((unit) => [Math.floor(least / (unit * power)) * unit * power, unit * power]);
  return scales.find(([low, size]) => low + gaps * size >= most) ?? [least, (most - least) / gaps];
}

function money(amount, { locale, code, unit }) {
  const whole = Math.abs(amount) >= 100 || Math.abs(amount - Math.round(amount)) < 1e-9;
  const digits = whole || (code && Math.abs(amount) >= 0.01)
    ? { minimumFractionDigits: whole ? 0 : 2, maximumFractionDigits: whole ? 0 : 2 }
    : { minimumSignificantDigits: 3, maximumSignificantDigits: 3 };
  const style = code ? { style: "currency", currency: code } : {};
  const text = new Intl.NumberFormat(locale, { ...digits, ...style, roundingMode: "halfEven" }).format(amount);
  return unit && !code ? `${text} ${unit}` : text;
}
