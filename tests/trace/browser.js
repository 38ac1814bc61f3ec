// Runs at the end of a report of tests/trace/sample, uses it as a reader would, and leaves a verdict in the page.
/** @param {unknown} condition @param {string} what */
function check(condition, what) {
  if (!condition) throw new Error(what);
}

/** @param {Row} row @param {number} time */
function tooltipAt(row, time) {
  const box = timeline.canvas.getBoundingClientRect();
  const clientX = box.left + timeline.left + (time - timeline.from) * timeline.scale;
  timeline.canvas.dispatchEvent(new PointerEvent("pointermove", { clientX, clientY: box.top + row.top + 3 }));
  return byId("tooltip").textContent;
}

/** @param {Row} row */
function coloursIn(row) {
  timeline.draw();
  const pixels = timeline.canvas.getContext("2d").getImageData(timeline.left, row.top + 3, 400, 1).data;
  return new Set(new Uint32Array(pixels.buffer)).size;
}

try {
  check(byId("findings").children.length > 0, "there are findings");
  check(byId("workers").rows.length === 5, "each worker has a line");
  check(!document.querySelector("img") && byId("costs").textContent.includes("</" + "script><img"), "names are text");
  const row = timeline.rows[0];
  check(coloursIn(row) > 1, "the whole run is drawn");
  while (timeline.width > 1e6) byId("zoom-in").click();
  timeline.pan(-1e12);
  check(timeline.from === 0 && coloursIn(row) > 2, "single tasks are drawn");
  check(tooltipAt(row, 20e3).startsWith("first, task 1\nCPU 0\n40.0 µs"), "a task is described");
  check(tooltipAt(row, 80e3) === "", "a gap is not");
  byId("zoom-reset").click();
  check(timeline.width === run.length, "the whole run comes back");
  document.body.dataset.verdict = `passed with ${run.tasks} tasks`;
} catch (error) {
  document.body.dataset.verdict = `failed: ${error}`;
}
