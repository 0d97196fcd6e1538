// The flame graph, root at the top. Width is mean time, which adds up over a tree as no maximum does.
const FRAME_HEIGHT = 26, NARROWEST_FRAME = 0.001;

// The rows of a flat report overlap in wall time, but not in self time.
const spanOf = row => row.statistics.get(run.flat && row.parent ? SELF : WALL);

// Children on several threads can outlast their parent, which is then widened to hold them.
for (const row of [...rows].reverse())
  row.width = Math.max(spanOf(row)?.mean ?? 0,
                       row.children.reduce((sum, child) => sum + child.width, 0));

function explainFrame(row, time) {
  const statistic = statisticOf(row), name = metric().name;
  const spread = statistic && ["min", "mean", "max"]
    .map(key => `${key} ${figure(statistic, statistic[key])}`).join(", ");
  return [
    pathOf(row),
    `mean ${run.flat && row.parent ? "self" : "wall"} time ${time}`,
    statistic ? `${name}: ${spread} on rank ${statistic.maxRank}`
              : isWaiting(row) ? "an MPI call, which is not work" : `${name}: not measured`,
    statistic && `imbalance ${figure(statistic, imbalanceOf(statistic), percent)}`,
  ];
}

function makeFrame(row, left, width) {
  const statistic = statisticOf(row), imbalance = imbalanceOf(statistic), span = spanOf(row);
  const time = figure(span, span?.mean, value => amount(value, "time"));
  const shade = statistic ? shadeOf(imbalance ?? 0) : isWaiting(row) ? "waiting" : "unmeasured";
  // A large percentage of next to nothing does not matter, so the amount stands beside it.
  const excess = imbalance >= STEPS[0] ? "  " + figure(statistic, statistic.max - statistic.mean,
    value => `+${amount(value)} (${percent(imbalance)})`) : "";
  const frame = element("button", { className: `frame ${shade}` }, `${row.name}  ${time}${excess}`);
  frame.classList.toggle("match", row.matches);
  frame.classList.toggle("ancestor", row.depth < state.zoom.depth);
  Object.assign(frame.style, {
    left: `${100 * left}%`, width: `${100 * width}%`, top: `${row.depth * FRAME_HEIGHT}px`,
  });
  frame.onclick = () => {
    state.zoom = row;
    hideTip();
    drawFlame();
    find(".frames").children[row.depth].focus({ preventScroll: true });
  };
  explainOnHover(frame, () => explainFrame(row, time));
  return frame;
}

function drawFlame() {
  const frames = ancestorsOf(state.zoom).map(row => makeFrame(row, 0, 1));
  let deepest = 0;
  (function place(row, left, width) {
    frames.push(makeFrame(row, left, width));
    deepest = Math.max(deepest, row.depth);
    for (const child of row.children) {
      const share = child.width / (state.zoom.width || 1);
      if (share >= NARROWEST_FRAME) place(child, left, share);
      left += share;
    }
  })(state.zoom, 0, 1);
  find(".frames").replaceChildren(...frames);
  find(".frames").style.height = `${(deepest + 1) * FRAME_HEIGHT}px`;
  drawLegend("#flame .legend", `Imbalance of ${metric().name}:`, [
    ["level0", `under ${percent(STEPS[0])}`],
    ...STEPS.map(step => [shadeOf(step), `${percent(step)}+`]),
    rows.some(isWaiting) ? ["waiting", "MPI call"] : [], UNMEASURED_KEY,
  ].filter(key => key.length));
  find("#flame .note").textContent = `Width is mean ${run.flat ? "self" : "wall"} time, and + is ` +
    `max \u2212 mean of ${metric().name}. ` +
    "Click a region to zoom in, and one above it to zoom out.";
}
