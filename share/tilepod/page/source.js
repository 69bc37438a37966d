// One kernel's source, with what each line costs.

class SourceView {
  constructor() {
    this.body = html("div");
    this.choice = selector("Kernel", profile.summary.map(({ name }) => name), (index) => this.showKernel(index));
    this.element = section(
      "source", "Source", this.choice,
      quiet("Of the last launch on the slowest rank. Busy is the time on the line's pipe, and stalled that for which " +
        "it held a pipe or waited, or lost to bank conflicts; both are for the mean core."),
      this.body);
    const longest = greatestOf(profile.summary, (kernel) => kernel.total_us);
    this.showKernel(profile.summary.findIndex((kernel) => kernel.total_us === longest));
  }

  showKernel(index) {
    const kernel = profile.summary[(this.choice.selectedIndex = index)];
    this.rows = new Map();
    const files = [...groupedBy(kernel.lines, (line) => line.file)];
    const weightOf = ([, lines]) => sumOf(lines, (line) => line.critical_us);
    files.sort((one, other) => weightOf(other) - weightOf(one));
    this.body.replaceChildren(...files.flatMap(([file, lines]) => [html("h3", {}, file), this.listing(kernel, file, lines)]));
    if (kernel.allocations.length === 0) return;
    const rows = kernel.allocations.map((one) => html("tr", {},
      cell(`${placeText(one)} ${one.op}`), cell(one.remote ? "on peers" : "its own"),
      numberCell(bytesText(one.bytes_read)), numberCell(bytesText(one.bytes_written))));
    this.body.append(table(["Global memory, by where it was allocated", "Device", "#Read", "#Written"], rows));
  }

  /** Marks a line, in the kernel that is shown if it has it. */
  showPlace(place) {
    const has = (kernel) => kernel.lines.some((line) => placeText(line) === placeText(place));
    if (!has(profile.summary[this.choice.selectedIndex]) && profile.summary.some(has)) this.showKernel(profile.summary.findIndex(has));
    this.body.querySelector(".chosen")?.classList.remove("chosen");
    const row = this.rows.get(placeText(place));
    row?.classList.add("chosen");
    return row ?? this.element;
  }

  listing(kernel, file, lines) {
    const AROUND = 6;
    const texts = Object.hasOwn(profile.listings, file) ? profile.listings[file] : {};
    const costs = groupedBy(lines, (line) => line.line);
    const near = [...costs.keys()].flatMap((line) => Array.from({ length: 2 * AROUND + 1 }, (_, step) => line - AROUND + step));
    const numbers = [...new Set(near)].filter((line) => costs.has(line) || line in texts).sort((one, other) => one - other);
    const changes = profile.changes?.kernels.find(({ name }) => name === kernel.name)?.lines.filter((line) => line.file === file);
    const rows = numbers.flatMap((number, index) => {
      const own = costs.get(number) ?? [];
      const total = (field, textOf) => {
        const sum = sumOf(own, (line) => line[field]);
        return numberCell(sum > 0 ? textOf(sum) : "");
      };
      const share = sumOf(own, (line) => line.critical_us) / kernel.slowest.time_us;
      const changed = changes?.filter((line) => line.line === number && line.after_us > 0) ?? [];
      const growth = sumOf(changed, (line) => line.after_us - line.before_us);
      const instructions = own.map((line) => line.op).join(", ");
      const row = html("tr", { style: `background:rgba(217,100,13,${0.55 * Math.sqrt(share)})`, title: instructions },
        total("critical_us", timeText),
        changes ? numberCell(growth ? (growth > 0 ? "+" : "") + timeText(growth) : "", growth > 0 ? "slower" : "faster") : null,
        total("busy_us", timeText), total("stalled_us", timeText), total("bytes", bytesText), total("count", String),
        numberCell(String(number), "quiet"), html("td", { class: "code" }, texts[number] ?? instructions));
      this.rows.set(placeText({ file, line: number }), row);
      const follows = index === 0 || numbers[index - 1] === number - 1;
      return follows ? [row] : [html("tr", {}, html("td", { colspan: 8, class: "quiet" }, "⋯")), row];
    });
    const headings = ["#Critical path", ...(changes ? ["#Change"] : []), "#Busy", "#Stalled", "#Bytes", "#Count", "#Line", ""];
    return table(headings, rows, "listing");
  }
}
