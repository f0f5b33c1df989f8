// A chart that can be read by pointer or keyboard. To a screen reader it is a slider over the days.

import { fill, h, svg } from "../dom.js";
import { draw } from "./drawing.js";

const DRAG_PIXELS = 8;
const KEY_STEPS = { ArrowLeft: -1, ArrowRight: 1, PageDown: -7, PageUp: 7, Home: -Infinity, End: Infinity };

/**
 * `describe(point)` gives the tooltip's lines. `choose(point)` and `zoom(first, last)` are optional,
 * and `chosen` is a {from, to} to shade. The rest of `options` is for `draw`.
 */
export function chart(options) {
  const { points, label, describe, choose, zoom, chosen } = options;
  const tooltip = h("div.tooltip", { hidden: true, "aria-hidden": true });
  const overlay = svg("g");
  let drawn;
  let index = points.findIndex((point) => point.x === chosen?.to);
  let pressed = null;

  function pointAt(next, visibly = true) {
    index = Math.min(points.length - 1, Math.max(0, next));
    const point = points[index];
    const lines = describe(point).filter(Boolean);
    element.setAttribute("aria-valuenow", index);
    element.setAttribute("aria-valuetext", lines.join(". "));
    if (!visibly || !drawn) return;
    const x = drawn.x(point.x);
    const ends = pressed?.dragged && [points[pressed.index].x, point.x].sort((a, b) => a - b);
    fill(overlay, ends && drawn.span("chosen", ...ends),
      svg("line.cursor", { x1: x, x2: x, y1: drawn.top, y2: drawn.bottom }),
      point.y != null && svg("circle.point", { cx: x, cy: drawn.y(point.y), r: 4.5 }));
    fill(tooltip, lines.map((line, row) => h(row === 1 ? "h3" : "p.muted", line))).hidden = false;
    const beside = x > element.clientWidth / 2 ? x - tooltip.offsetWidth - 12 : x + 12;
    tooltip.style.left = `${Math.max(0, Math.min(beside, element.clientWidth - tooltip.offsetWidth))}px`;
  }

  function follow(event) {
    if (!drawn) return;
    const at = event.clientX - element.getBoundingClientRect().left;
    const distances = points.map((point) => Math.abs(drawn.x(point.x) - at));
    // A finger drags to read the values, and a mouse to zoom.
    if (pressed && zoom && event.pointerType === "mouse") pressed.dragged = Math.abs(event.clientX - pressed.x) > DRAG_PIXELS;
    pointAt(distances.indexOf(Math.min(...distances)));
  }

  function press(event) {
    if (event.button !== 0) return;
    follow(event);
    pressed = { index, x: event.clientX, dragged: false };
    element.setPointerCapture(event.pointerId);
  }

  function release() {
    const start = pressed;
    pressed = null;
    if (start?.dragged && start.index !== index) zoom(points[Math.min(start.index, index)], points[Math.max(start.index, index)]);
    else if (start) choose?.(points[index]);
  }

  function leave() {
    pressed = null;
    tooltip.hidden = true;
    fill(overlay);
  }

  function key(event) {
    if (event.altKey || event.metaKey) return;
    if (event.key in KEY_STEPS) pointAt(index + KEY_STEPS[event.key]);
    else if (event.key === "Enter") choose?.(points[index]);
    else if (event.key === "Escape") leave();
    else return;
    event.preventDefault();
  }

  const element = h("div.chart", {
    role: "slider", tabindex: 0, "data-key": "chart", "aria-label": label, "aria-valuemin": 0, "aria-valuemax": points.length - 1,
    onpointermove: follow, onpointerdown: press, onpointerup: release, onpointerleave: leave, onpointercancel: leave,
    onblur: leave, onkeydown: key,
  });
  new ResizeObserver(() => {
    if (!element.clientWidth) return;
    drawn = draw(options, element.clientWidth, element.clientHeight);
    if (chosen && chosen.to >= points[0].x && chosen.from <= points.at(-1).x) drawn.picture.append(drawn.span("chosen", chosen.from, chosen.to));
    drawn.picture.append(overlay);
    fill(element, drawn.picture, tooltip);
  }).observe(element);
  pointAt(index < 0 ? points.length : index, false);
  return element;
}
