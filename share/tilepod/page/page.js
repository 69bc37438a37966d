// Puts the page together.

function figures() {
  const figure = (value, meaning, kind = "") => html("div", {}, html("b", { class: kind }, value), meaning);
  return html("div", { class: "figures" },
    figure(timeText(profile.total_us), "first launch to last end"),
    profile.changes ? figure(changeText(profile.changes.total), "against the baseline", changeKind(profile.changes.total)) : null,
    figure(timeText(profile.in_kernels_us), "in kernels"),
    profile.ranks.length > 1 ? figure(`${profile.imbalance.toFixed(2)}x`, `the mean work, on rank ${profile.slowest_rank}`) : null,
    profile.fused.map((one) => figure(percentText(one.overlap_efficiency),
      `overlap of ${timeText(one.compute_us)} compute and ${timeText(one.communication_us)} communication`)));
}

function comparison({ total, in_kernels: inKernels, kernels, notes }) {
  const longest = greatestOf([total, ...kernels.map((kernel) => kernel.time)], (one) => Math.max(one.before_us, one.after_us));
  const bar = (kind, us) => html("div", { class: `bar ${kind}`, style: `width:${(100 * us) / longest}%` });
  const row = (name, change) => html("tr", {},
    cell(name), numberCell(timeText(change.before_us)), numberCell(timeText(change.after_us)),
    numberCell(changeText(change), changeKind(change)),
    html("td", { style: "width:25%" }, bar("before", change.before_us), bar("after", change.after_us)));
  const lineRow = (line) => row(html("span", { class: "quiet", style: "margin-left:20px" }, `${placeText(line)} ${line.op}`), line);
  return section("baseline", "Against the baseline",
    table(["Kernel, and its lines on the critical path", "#Baseline", "#Now", "#Change", ""], [
      row("First launch to last end", total), row("In kernels", inKernels),
      kernels.map((kernel) => [row(html("b", {}, kernel.name), kernel.time), kernel.lines.map(lineRow)])]),
    notes.map(quiet));
}

function kernelTable(source) {
  const rows = profile.summary.map((kernel, index) => {
    const run = kernel.slowest;
    const pipes = Object.entries(run.busy).filter(([, share]) => share >= 0.005);
    const show = () => {
      source.showKernel(index);
      source.element.scrollIntoView();
    };
    return html("tr", {},
      cell(html("button", { class: "link", click: show }, kernel.name)), numberCell(String(kernel.launches)),
      numberCell(timeText(run.time_us)), numberCell(`${run.rank}, ${kernel.imbalance.toFixed(2)}x`),
      cell(`${timeText(kernel.lower_bound_us)}, from ${kernel.bounded_by}`),
      cell(pipes.map(([pipe, share]) => `${pipe}\u00a0${percentText(share)}`).join(", ")),
      cell(Object.entries(run.buffer_bytes).map(([name, bytes]) => `${name}\u00a0${percentText(bytes / profile.buffer_sizes[name])}`).join(", ")));
  });
  return section("kernels", "Kernels, in the order of their launches",
    table(["Kernel", "#Launches", "#Last launch", "#Slowest rank", "Lower bound", "Busy", "Buffers"], rows));
}

function advice(source) {
  const item = (place, message) => html("li", {},
    html("button", { class: "link", click: () => source.showPlace(place).scrollIntoView({ block: "center" }) }, placeText(place)), ": ", message);
  const items = [
    ...[...profile.unreachable, ...profile.advice].map((one) => item(one, `${one.message} [${one.rule}]`)),
    ...profile.surplus.map((one) => item(one.lines[0], one.message))];
  return items.length > 0 ? section("advice", "What to change", html("ul", {}, items)) : null;
}

function showPage() {
  const joined = profile.tiers.length > 0 ? `, on ${profile.ranks.length} ranks joined by ${profile.tiers.join(" and ")} (system ${profile.system})` : "";
  const errors = Object.entries(profile.accuracy ?? {}).map(([, text]) => `The model's error is ${text}.`);
  filled(document.body, {}, [
    html("h1", {}, "tilepod profile"),
    profile.chip ? html("p", {}, `All times are predicted for the ${profile.chip}${joined}.`) : null,
    profile.caveat ? html("p", { class: "warning" }, profile.caveat) : null]);
  if (profile.summary.length === 0) return;

  const source = new SourceView();
  const timeline = new Timeline(({ place, kernel }) => {
    const index = profile.summary.findIndex(({ name }) => name === kernel);
    if (place) source.showPlace(place);
    else if (index >= 0) source.showKernel(index);
  });
  filled(document.body, {}, [
    figures(), timeline.element, profile.changes ? comparison(profile.changes) : null, kernelTable(source), advice(source),
    source.element, html("div", { class: "charts" }, linkMap(), roofline()),
    section("notes", "Notes", [...errors, ...profile.notes].map(quiet))]);
  timeline.start();
}

showPage();
