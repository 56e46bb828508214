"use strict";

// Draws a report's `chart` into `place`, once for each currency. Text from the store is only ever text.
function drawReport(place, report) {
  const MOST_BARS = 12;
  const COUNTS = ["orders", "buyers", "quantity"];
  const { kind, title, label, value } = report.chart;

  function element(tag, className, ...children) {
    const made = document.createElement(tag);
    made.className = className;
    made.append(...children);
    return made;
  }

  function formatter(currency, options) {
    const isMoney = !COUNTS.includes(value) && /^[A-Z]{3}$/.test(currency);
    return new Intl.NumberFormat(undefined, { ...(isMoney && { style: "currency", currency }), ...options });
  }

  const amount = (row) => Number(row[value] ?? 0);

  // The lowest of 1, 2, 4, 6, 8 or 10 times a power of ten that holds it, so that its half is round too.
  function roundedUp(number) {
    const power = 10 ** Math.floor(Math.log10(number));
    return number > 0 ? power * [1, 2, 4, 6, 8, 10].find((step) => step * power >= number) : 0;
  }

  function bar(className, number, low, high, [from, size]) {
    const made = element("span", `${className}${number < 0 ? " below" : ""}`);
    made.style[from] = `${((Math.min(number, 0) - low) / (high - low || 1)) * 100}%`;
    made.style[size] = `${(Math.abs(number) / (high - low || 1)) * 100}%`;
    return made;
  }

  function ranking(rows, currency) {
    const shown = rows.slice(0, MOST_BARS);
    const [low, high] = [Math.min(0, ...shown.map(amount)), Math.max(0, ...shown.map(amount))];
    const lines = shown.map((row) =>
      element(
        "li",
        "",
        element("span", "label", row[label]),
        element("span", "track", bar("bar", amount(row), low, high, ["left", "width"])),
        element("span", "value", row[value] === undefined ? "unknown" : formatter(currency).format(row[value])),
      ),
    );
    const more = rows.length > shown.length ? [element("p", "aside", `and ${rows.length - shown.length} more`)] : [];
    return [element("ol", "ranking", ...lines), ...more];
  }

  function trend(rows, currency) {
    const earlier = (report.earlier_items ?? []).filter((row) => row.currency === currency);
    const amounts = [0, ...rows.map(amount), ...earlier.map(amount)];
    const [low, high] = [-roundedUp(-Math.min(...amounts)), roundedUp(Math.max(...amounts))];
    const short = formatter(currency, { notation: "compact", minimumFractionDigits: 0, maximumFractionDigits: 1 });
    const says = (row) => `${row[label]}: ${formatter(currency).format(row[value] ?? 0)}`;
    const columns = Array.from({ length: Math.max(rows.length, earlier.length) }, (_, index) => {
      const pair = [[earlier[index], "bar earlier"], [rows[index], "bar"]].filter(([row]) => row);
      const column = element("li", "", ...pair.map(([row, name]) => bar(name, amount(row), low, high, ["bottom", "height"])));
      column.title = column.ariaLabel = pair.map(([row]) => says(row)).reverse().join(", against ");
      return column;
    });
    const ticks = (high === low ? [0] : [high, (high + low) / 2, low]).map((tick) => short.format(tick || 0));
    const ends = [...new Set([rows[0], rows.at(-1)])].map((row) => element("span", "", row[label]));
    const key = earlier.length ? [element("p", "aside", `Grey: ${earlier[0][label]} to ${earlier.at(-1)[label]}`)] : [];
    return [
      element(
        "div",
        "trend",
        element("div", "scale", ...ticks.map((tick) => element("span", "", tick))),
        element("ol", earlier.length ? "columns paired" : "columns", ...columns),
        element("div", "ends", ...ends),
      ),
      ...key,
    ];
  }

  const currencies = [...new Set(report.items.map((row) => row.currency))];
  const days = report.period ? [...new Set([report.period.first_day, report.period.last_day])].join(" to ") : "";
  place.replaceChildren(
    ...currencies.map((currency) =>
      element(
        "figure",
        "chart",
        element("figcaption", "", element("strong", "", title), element("span", "aside", `${days} · ${currency}`)),
        ...(kind === "trend" ? trend : ranking)(report.items.filter((row) => row.currency === currency), currency),
      ),
    ),
    ...(report.complete || !currencies.length ? [] : [element("p", "chart-gap", report.notes.join(" "))]),
  );
}
