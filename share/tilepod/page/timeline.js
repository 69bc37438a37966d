// Draws the rows that are open, between two times, and lets the reader move through them.

const LABEL_WIDTH = 190;
const SHORTEST_VIEW = 20;
/** More would hide the rows. */
const MOST_ARROWS_DRAWN = 200;

class Timeline {
  /** `onChoice` gets what was clicked. */
  constructor(onChoice) {
    this.roots = rowsOfPod();
    this.end = 1000 * Math.max(profile.total_us, profile.changes?.total.before_us ?? 0);
    this.open = new Set([`${profile.slowest_rank}`]);
    this.labels = html("div", { class: "labels" });
    this.axis = html("canvas", { class: "axis" });
    this.canvas = html("canvas", { tabindex: 0, "aria-label": "The timeline" });
    this.scroller = html("div", { class: "rows", scroll: () => this.draw() }, this.labels, this.canvas);
    this.reading = html("p", { id: "reading", "aria-live": "polite" });
    this.range = html("span", { id: "range", class: "quiet" });
    this.showsArrows = html("input", { type: "checkbox", checked: "", change: () => this.draw() });
    this.listen(onChoice);
    const button = (text, click) => html("button", { click }, text);
    this.element = section(
      "timeline", "Timeline",
      html("div", { class: "tools" },
        button("Zoom in", () => this.zoom(0.5)), button("Zoom out", () => this.zoom(2)),
        button("Whole job", () => this.show(0, this.end)), button("Main kernels", () => this.show(...profile.focus)),
        html("label", {}, this.showsArrows, " arrows from signal to wait"),
        profile.lanes.map((name, lane) => html("span", { class: "key", style: `background:${LANE_COLOURS[lane]}` }, name)),
        this.range),
      this.axis, this.scroller, this.reading,
      quiet("Open a rank, its cores and a core. Ctrl with the wheel, or W and S, zoom; dragging, or A and D, move. " +
        "A click shows the source, and a double click zooms to what is there. Each kernel's last launch has instructions."));
  }

  /** Once the element is on the page. */
  start() {
    this.layOut();
    this.show(...(profile.changes ? [0, this.end] : profile.focus));
    addEventListener("resize", () => this.draw());
  }

  layOut() {
    this.rows = [];
    this.height = 0;
    const add = (row, level) => {
      this.rows.push({ ...row, level, top: this.height });
      this.height += row.height;
      if (this.open.has(row.key)) row.children().forEach((child) => add(child, level + 1));
    };
    this.roots.forEach((row) => add(row, 0));
    this.rowsByKey = new Map(this.rows.map((row) => [row.key, row]));
    this.labels.replaceChildren(...this.rows.map((row, index) => {
      const style = `height:${row.height}px;padding:0 0 0 ${4 + 12 * row.level}px`;
      if (!row.children) return html("div", { style }, row.label);
      return html("button", { style, "aria-expanded": this.open.has(row.key), click: () => this.toggle(index) }, row.label);
    }));
  }

  toggle(index) {
    const { key } = this.rows[index];
    if (!this.open.delete(key)) this.open.add(key);
    this.layOut();
    this.labels.children[index].focus({ preventScroll: true });
    this.draw();
  }

  show(from, to) {
    const length = Math.min(Math.max(to - from, SHORTEST_VIEW), this.end);
    this.from = Math.min(Math.max((from + to - length) / 2, 0), this.end - length);
    this.to = this.from + length;
    this.draw();
  }

  zoom(factor, around = (this.from + this.to) / 2) {
    if (factor < 1 && this.to - this.from <= SHORTEST_VIEW) return;
    this.show(around - (around - this.from) * factor, around + (this.to - around) * factor);
  }

  move(pixels) {
    this.show(this.timeAt(pixels), this.timeAt(pixels + this.width));
  }

  xOf(time) {
    return ((time - this.from) / (this.to - this.from)) * this.width;
  }

  timeAt(x) {
    return this.from + (x / this.width) * (this.to - this.from);
  }

  findAt({ offsetX, offsetY }) {
    const y = offsetY + this.scroller.scrollTop;
    const row = this.rows.find(({ top, height }) => y >= top && y < top + height);
    return row?.find?.(this.timeAt(offsetX), this.timeAt(2) - this.from, (y - row.top) / row.height) || null;
  }

  listen(onChoice) {
    let dragged = 0;
    filled(this.canvas, {
      pointerdown: () => (dragged = 0),
      pointermove: (event) => {
        if (event.buttons === 1) {
          dragged += Math.abs(event.movementX);
          return this.move(-event.movementX);
        }
        const found = this.findAt(event);
        this.reading.textContent =
          found && `${found.text}; ${timeText((found.end - found.start) / 1000)} from ${timeText(found.start / 1000)}`;
      },
      click: (event) => dragged < 4 && this.findAt(event) && onChoice(this.findAt(event)),
      dblclick: (event) => {
        const { start, end } = this.findAt(event) ?? {};
        if (start === undefined) this.zoom(0.5, this.timeAt(event.offsetX));
        else this.show(start - (end - start) / 4, end + (end - start) / 4);
      },
      wheel: (event) => {
        if (event.ctrlKey || event.metaKey) this.zoom(Math.exp(event.deltaY / 200), this.timeAt(event.offsetX));
        else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.move(event.deltaX);
        else return;
        event.preventDefault();
      },
      keydown: ({ key }) => {
        if (key === "w" || key === "s") this.zoom(key === "w" ? 0.7 : 1 / 0.7);
        if (key === "a" || key === "d") this.move(((key === "a" ? -1 : 1) * this.width) / 8);
      },
    }, []);
  }

  penOf(canvas, height) {
    Object.assign(canvas, { width: this.width * devicePixelRatio, height: height * devicePixelRatio });
    Object.assign(canvas.style, { width: `${this.width}px`, height: `${height}px` });
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    return Object.assign(pen, { font: "11px system-ui, sans-serif", textBaseline: "middle" });
  }

  draw() {
    this.width = Math.max(this.scroller.clientWidth - LABEL_WIDTH, 50);
    const height = Math.min(this.height, Math.floor(0.68 * innerHeight));
    const pen = this.penOf(this.canvas, height);
    this.drawAxis(pen, height);
    const first = this.scroller.scrollTop;
    pen.translate(0, -first);
    for (const row of this.rows) {
      if (row.top + row.height > first && row.top < first + height) row.paint?.(pen, this, row.top);
    }
    const arrows = this.showsArrows.checked ? `; ${this.drawArrows(pen, first, height)}` : "";
    this.range.textContent = `${timeText((this.to - this.from) / 1000)} from ${timeText(this.from / 1000)}${arrows}`;
  }

  drawAxis(rowsPen, height) {
    const pen = this.penOf(this.axis, 16);
    const least = (110 * (this.to - this.from)) / this.width;
    const step = [1, 2, 5, 10].map((times) => times * 10 ** Math.floor(Math.log10(least))).find((one) => one >= least);
    pen.fillStyle = "#5b6675";
    rowsPen.fillStyle = "#e6ebf1";
    for (let tick = Math.ceil(this.from / step) * step; tick < this.to; tick += step) {
      pen.fillText(`${+(tick / 1000).toFixed(3)} µs`, this.xOf(tick) + 2, 8);
      rowsPen.fillRect(Math.round(this.xOf(tick)), 0, 1, height);
    }
  }

  /** An end lies in the row of its core, or else in the nearest open one above it. Returns how many there are. */
  drawArrows(pen, first, height) {
    const pointOf = ([rank, isCube, core, time]) => {
      const kind = `${rank} ${isCube ? "cube" : "vector"}`;
      const row = this.rowsByKey.get(`${kind} ${core}`) ?? this.rowsByKey.get(kind) ?? this.rowsByKey.get(`${rank}`);
      return { x: this.xOf(time), y: row ? row.top + row.height / 2 : NaN };
    };
    const isInView = ({ y }) => y > first && y < first + height;
    const arrows = profile.arrows
      .filter(([from, to]) => to[3] >= this.from && from[3] <= this.to)
      .map((ends) => ends.map(pointOf))
      .filter(([from, to]) => Math.abs(from.y - to.y) > 0 && (isInView(from) || isInView(to)));
    const drawn = arrows.filter((_, index) => index % Math.ceil(arrows.length / MOST_ARROWS_DRAWN) === 0);
    Object.assign(pen, { strokeStyle: "#1c2430", globalAlpha: drawn.length > 30 ? 0.22 : 0.8 });
    for (const [from, to] of drawn) {
      const back = Math.atan2(from.y - to.y, from.x - to.x);
      pen.beginPath();
      for (const start of [from, ...[-0.4, 0.4].map((turn) => ({ x: to.x + 7 * Math.cos(back + turn), y: to.y + 7 * Math.sin(back + turn) }))]) {
        pen.moveTo(start.x, start.y);
        pen.lineTo(to.x, to.y);
      }
      pen.stroke();
    }
    return drawn.length < arrows.length ? `${drawn.length} of ${arrows.length} arrows` : `${arrows.length} arrows`;
  }
}
