// The timeline's rows, as a tree: ranks, their kinds of core, cores, and lanes. Times are nanoseconds.
// A row has a label and a height. It may have children, paint itself, and find what lies at a time.

const LANE_COLOURS = ["#7a4fb5", "#d9640d", "#1f66c1", "#0f8b8d", "#17733a", "#a8860b", "#b3261e", "#b53f8f", "#8792a1"];
const KERNEL_COLOURS = ["#33558a", "#9a5420", "#2f7056", "#744a8f", "#8f3f4b", "#2a6f80", "#6f6a24"];
const SPAN_FIELDS = 5;

/** The spans of one lane of one core, in the order of their starts. */
class Lane {
  constructor(core, number, spans) {
    Object.assign(this, { core, number, spans: spans.sort((one, other) => one.start - other.start) });
    this.longest = greatestOf(spans, (span) => span.end - span.start);
  }

  forEachBetween(from, to, visit) {
    let low = 0;
    for (let high = this.spans.length; low < high; ) {
      const middle = (low + high) >> 1;
      if (this.spans[middle].start < from - this.longest) low = middle + 1;
      else high = middle;
    }
    for (; low < this.spans.length && this.spans[low].start <= to; ++low) {
      if (this.spans[low].end >= from) visit(this.spans[low]);
    }
  }
}

class Core {
  #lanes = null;

  /** With a list of numbers for each launch that has run on it. */
  constructor(launches) {
    const [rank, isCube, number] = launches[0];
    Object.assign(this, { launches, rank, kind: isCube ? "cube" : "vector", number });
  }

  /** They are unpacked when a row first needs them, so that a large page opens at once. */
  get lanes() {
    if (this.#lanes !== null) return this.#lanes;
    const spans = profile.lanes.map(() => []);
    for (const fields of this.launches) {
      for (let at = 3, start = 0; at < fields.length; at += SPAN_FIELDS) {
        start += fields[at + 1];
        const [end, site, joined] = [start + fields[at + 2], fields[at + 3], fields[at + 4]];
        spans[fields[at]].push({ start, end, site, joined, busy: joined ? Math.min((joined - 1) / 100, 1) : 1 });
      }
    }
    return (this.#lanes = spans.flatMap((own, lane) => (own.length > 0 ? [new Lane(this, lane, own)] : [])));
  }
}

function paintLabelledBar(pen, view, bar, top, height, colour, label) {
  const left = Math.max(view.xOf(bar.start), 0);
  const width = Math.min(view.xOf(bar.end), view.width) - left;
  pen.fillStyle = colour;
  pen.fillRect(left, top, Math.max(width > 4 ? width - 1 : width, 0.5), height);
  if (width < 24) return;
  pen.fillStyle = "white";
  pen.fillText(label.slice(0, (width - 6) / 6.5), left + 3, top + height / 2);
}

/** Each column is as dark as the share of the lanes that is busy in it. */
function paintLoad(pen, view, lanes, count, top, height) {
  const steps = new Float64Array(view.width + 2);
  const addStep = (time, size) => {
    const x = Math.min(Math.max(view.xOf(time), 0), view.width);
    steps[Math.floor(x)] += size * (1 - (x % 1));
    steps[Math.floor(x) + 1] += size * (x % 1);
  };
  for (const lane of lanes) {
    lane.forEachBetween(view.from, view.to, (span) => {
      addStep(span.start, span.busy);
      addStep(span.end, -span.busy);
    });
  }
  pen.fillStyle = LANE_COLOURS[lanes[0].number];
  for (let x = 0, load = 0; x < view.width; ++x) {
    load += steps[x];
    pen.globalAlpha = Math.min(0.1 + (0.9 * load) / count, 1);
    if (load > 1e-3) pen.fillRect(x, top, 1, height);
  }
  pen.globalAlpha = 1;
}

function findSpan(lane, time, reach) {
  let found = null;
  lane.forEachBetween(time - reach, time + reach, (span) => {
    if (found === null || span.start <= time) found = span;
  });
  if (found === null) return null;
  const site = profile.sites[found.site];
  const what = found.joined ? `several instructions, busy for ${percentText(found.busy)}, from ${site.op}` : site.op;
  const where = `rank ${lane.core.rank}, ${lane.core.kind} ${lane.core.number}, ${profile.lanes[lane.number]}`;
  return { ...found, place: site, text: `${what} at ${placeText(site)}; ${where}` };
}

function laneRow(lane) {
  return {
    label: profile.lanes[lane.number],
    height: 16,
    find: (time, reach) => findSpan(lane, time, reach),
    paint(pen, view, top) {
      const spans = [];
      lane.forEachBetween(view.from, view.to, (span) => spans.push(span));
      if (spans.length > view.width / 2) return paintLoad(pen, view, [lane], 1, top + 1, 14);
      for (const span of spans) {
        pen.globalAlpha = 0.3 + 0.7 * span.busy;
        const label = profile.sites[span.site].op + (span.joined ? " …" : "");
        paintLabelledBar(pen, view, span, top + 1, 14, LANE_COLOURS[lane.number], label);
      }
      pen.globalAlpha = 1;
    },
  };
}

function coreRow(core) {
  const height = 20;
  return {
    label: `${core.kind} ${core.number}`,
    key: `${core.rank} ${core.kind} ${core.number}`,
    height,
    children: () => core.lanes.map(laneRow),
    find: (time, reach, depth) => core.lanes.length && findSpan(core.lanes[Math.floor(depth * core.lanes.length)], time, reach),
    paint(pen, view, top) {
      const strip = (height - 2) / core.lanes.length;
      core.lanes.forEach((lane, index) => paintLoad(pen, view, [lane], 1, top + 1 + index * strip, strip));
    },
  };
}

/** A row for each lane over all cores of one kind, and one that opens into those cores. */
function rowsOfKind(cores) {
  const { rank, kind } = cores[0];
  const byNumber = groupedBy(cores.flatMap((core) => core.lanes), (lane) => lane.number);
  const loads = [...byNumber].sort(([one], [other]) => one - other).map(([number, lanes]) => ({
    label: `${kind} ${profile.lanes[number]}`,
    height: 14,
    paint: (pen, view, top) => paintLoad(pen, view, lanes, cores.length, top + 1, 12),
    find(time) {
      const busy = lanes.map((lane) => findSpan(lane, time, 0)).filter(Boolean);
      return busy.length && { ...busy[0], text: `${busy.length} of ${cores.length} cores; one has ${busy[0].text}` };
    },
  }));
  const label = `${cores.length} ${kind} core${cores.length === 1 ? "" : "s"}`;
  return [...loads, { label, key: `${rank} ${kind}`, height: 18, children: () => cores.map(coreRow) }];
}

function launchesByRank({ names, runs }) {
  const launches = runs.map(([name, rank, stream, start, time]) => ({ name: names[name], rank, stream, start, end: start + time }));
  return groupedBy(launches, (launch) => launch.rank);
}

/** One strip for each stream. */
function launchRow(label, launches, isBaseline) {
  const streams = [...groupedBy(launches, (launch) => launch.stream).values()];
  const colourOf = (name) => KERNEL_COLOURS[profile.launches.names.indexOf(name) % KERNEL_COLOURS.length] ?? "#5b6675";
  return {
    label,
    height: 4 + 15 * streams.length,
    paint(pen, view, top) {
      pen.globalAlpha = isBaseline ? 0.55 : 1;
      streams.forEach((stream, index) => {
        for (const launch of stream.filter(({ start, end }) => end >= view.from && start <= view.to))
          paintLabelledBar(pen, view, launch, top + 3 + 15 * index, 14, colourOf(launch.name), launch.name);
      });
      pen.globalAlpha = 1;
    },
    find(time, reach, depth) {
      const launch = streams[Math.floor(depth * streams.length)].find(({ start, end }) => start - reach <= time && time <= end + reach);
      return launch && { ...launch, kernel: launch.name, text: `${launch.name}; ${label}, stream ${launch.stream}` };
    },
  };
}

function rowsOfPod() {
  const tracks = JSON.parse(document.getElementById("spans").textContent);
  tracks.sort((one, other) => other[1] - one[1] || one[2] - other[2]);
  const cores = [...groupedBy(tracks, (fields) => fields.slice(0, 3).join()).values()].map((own) => new Core(own));
  const coresByRank = groupedBy(cores, (core) => core.rank);
  const now = launchesByRank(profile.launches);
  const before = profile.changes ? launchesByRank(profile.changes.launches) : new Map();
  const ranks = [...new Set([...now.keys(), ...before.keys()])].sort((one, other) => one - other);
  return ranks.flatMap((rank) => {
    const rows = before.has(rank) ? [launchRow(`baseline, rank ${rank}`, before.get(rank), true)] : [];
    if (!now.has(rank)) return rows;
    const children = () => [...groupedBy(coresByRank.get(rank) ?? [], (core) => core.kind).values()].flatMap(rowsOfKind);
    return [...rows, { ...launchRow(`rank ${rank}`, now.get(rank), false), key: `${rank}`, children }];
  });
}
