// The map of the links' load, and the roofline.

function mapOfTraffic(traffic) {
  if (traffic.length === 0) return quiet("No data passes between ranks.");
  const [MARGIN, SIDE] = [34, 400];
  const count = 1 + greatestOf(traffic, ({ from, to }) => Math.max(from, to));
  const size = Math.min(SIDE / count, 64);
  const squares = traffic.flatMap(({ from, to, tier, bytes, load }) => {
    const [x, y] = [MARGIN + to * size, MARGIN + from * size];
    const title = `rank ${from} to rank ${to} by ${tier}: ${bytesText(bytes)}, busy for ${percentText(load)} of the time`;
    const square = svg("rect", { x, y, width: 0.96 * size, height: 0.96 * size, fill: `hsl(20 85% ${93 - 50 * Math.min(load, 1)}%)` }, svg("title", {}, title));
    if (size < 30) return [square];
    const style = `fill:${load > 0.6 ? "white" : "#1c2430"};pointer-events:none`;
    return [square, svg("text", { x: x + size / 2, y: y + size / 2 + 4, "text-anchor": "middle", style }, percentText(load))];
  });
  const labels = [];
  for (let rank = 0; rank < count; rank += Math.ceil(count / 16)) {
    const middle = MARGIN + (rank + 0.5) * size;
    labels.push(svg("text", { x: middle, y: MARGIN - 5, "text-anchor": "middle" }, String(rank)),
      svg("text", { x: MARGIN - 5, y: middle + 4, "text-anchor": "end" }, String(rank)));
  }
  return svg("svg", { viewBox: `0 0 600 ${MARGIN + count * size}`, role: "img" },
    svg("text", { x: MARGIN, y: 12 }, "From the rank on the left to the rank on top"), labels, squares);
}

function linkMap() {
  const kernels = profile.summary.filter((kernel) => kernel.traffic.length > 0);
  const choices = [...kernels.map(({ name, traffic }) => [name, traffic]), ["The whole job", profile.traffic]];
  const map = html("div", {}, mapOfTraffic(choices[0][1]));
  const choose = (index) => map.replaceChildren(mapOfTraffic(choices[index][1]));
  return section("links", "Links", selector("Traffic of", choices.map(([name]) => name), choose),
    quiet("The share of the time for which the busiest link on each way works."), map);
}

function roofline() {
  const points = profile.summary
    .filter(({ slowest }) => slowest.operations > 0 && slowest.moved_bytes > 0)
    .map(({ name, peak_gops: peak, slowest }) =>
      ({ name, peak, intensity: slowest.operations / slowest.moved_bytes, rate: slowest.operations / slowest.time_us / 1000 }));
  if (points.length === 0) return section("roofline", "Roofline", quiet("No kernel both computes and moves data."));

  const [LEFT, RIGHT, TOP, BOTTOM] = [64, 590, 14, 330];
  const powersAround = (values) => [Math.floor(Math.log10(Math.min(...values)) - 0.3), Math.ceil(Math.log10(Math.max(...values)) + 0.1)];
  const peaks = [...new Set(points.map(({ peak }) => peak))];
  const across = powersAround([...points.map(({ intensity }) => intensity), ...peaks.map((peak) => peak / profile.hbm_gbs)]);
  const up = powersAround([...points.map(({ rate }) => rate), ...peaks]);
  const xOf = (intensity) => LEFT + ((Math.log10(intensity) - across[0]) / (across[1] - across[0])) * (RIGHT - LEFT);
  const yOf = (rate) => BOTTOM - ((Math.log10(rate) - up[0]) / (up[1] - up[0])) * (BOTTOM - TOP);
  const line = (x1, y1, x2, y2, stroke) => svg("line", { x1, y1, x2, y2, stroke });
  const text = (x, y, anchor, content) => svg("text", { x, y, "text-anchor": anchor }, content);
  const powerText = (power) => String(+(10 ** power).toPrecision(1));
  const parts = [text((LEFT + RIGHT) / 2, BOTTOM + 32, "middle", "Operations for each byte of global memory"), text(0, 9, "start", "TOP/s")];
  for (let power = across[0]; power <= across[1]; ++power)
    parts.push(line(xOf(10 ** power), TOP, xOf(10 ** power), BOTTOM, "#e6ebf1"), text(xOf(10 ** power), BOTTOM + 14, "end", powerText(power)));
  for (let power = up[0]; power <= up[1]; ++power)
    parts.push(line(LEFT, yOf(10 ** power), RIGHT, yOf(10 ** power), "#e6ebf1"), text(LEFT - 4, yOf(10 ** power) + 8, "end", powerText(power - 3)));
  const highest = Math.max(...peaks);
  for (const [name, bandwidth] of [["HBM", profile.hbm_gbs], ["L2", profile.l2_gbs]]) {
    const first = Math.max(10 ** across[0], 10 ** up[0] / bandwidth);
    const middle = Math.sqrt((first * highest) / bandwidth);
    parts.push(line(xOf(first), yOf(first * bandwidth), xOf(highest / bandwidth), yOf(highest), "#5b6675"),
      text(xOf(middle) + (name === "L2" ? -6 : 8), yOf(middle * bandwidth), name === "L2" ? "end" : "start", name));
  }
  for (const peak of peaks) {
    parts.push(line(Math.max(xOf(peak / profile.l2_gbs), LEFT), yOf(peak), RIGHT, yOf(peak), "#5b6675"),
      text(RIGHT, yOf(peak) - 4, "end", `peak, ${(peak / 1000).toPrecision(3)} TOP/s`));
  }
  const names = points.map(({ name, peak, intensity, rate }, index) => {
    const facts = `${name}: ${+(rate / 1000).toPrecision(3)} TOP/s, ${percentText(rate / peak)} of its peak, at ${+intensity.toPrecision(3)} operations for each byte`;
    parts.push(svg("circle", { cx: xOf(intensity), cy: yOf(rate), r: 5, fill: "#1f66c1" }, svg("title", {}, facts)),
      text(xOf(intensity) + 8, yOf(rate) + 12, "start", String(index + 1)));
    return html("li", {}, facts);
  });
  return section("roofline", "Roofline", svg("svg", { viewBox: `0 0 600 ${BOTTOM + 38}`, role: "img" }, parts), html("ol", { class: "quiet" }, names));
}
