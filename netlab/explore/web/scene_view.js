// An interactive scene: hover, click, drag and zoom, by mouse, touch or keyboard.
import {
  buildHighlightMarks,
  buildMarks,
  buildRingMark,
  createElement,
  createRange,
  getColumnValue,
  patchChildren,
} from "./marks.js";
import { createTransitions } from "./transitions.js";

/** @import { Layer, Scene } from "./marks.js" */
/** @typedef {{actor?: number, layer?: Layer, index?: number, cell?: number[]}} Hit */
/**
 * @typedef {object} GestureHandlers
 * @property {(actor: number) => void} [onActorClick]
 * @property {(row: number, column: number) => void} [onCellClick]
 * @property {(layoutId: string, actor: number, x: number, y: number) => void} [onDragEnd]
 * @property {(indicesByControl: Record<string, number>) => void} [onHandleDrag] For a dot bound to sliders.
 * @property {() => void} [onCancel]
 */

const TRANSITION_MS = 260;
const FRAME_MS = 16;
const PIXELS_PER_POINT = 88 / 72;
const MAX_DRAG_REDRAW_ACTORS = 300; // With more actors, only the highlight layer updates during a drag.
const MAX_ZOOM_LABELS = 70;
const MAX_ZOOM = 200;
// Distances in points.
const TOUCH_HIT_TOLERANCE = 12;
const MOUSE_HIT_TOLERANCE = 4;
const DRAG_THRESHOLD = 3;
const KEYBOARD_DRAG_STEP = 10;
/** @type {Record<string, number[]>} */
const ARROW_DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class SceneView {
  /** @param {GestureHandlers} handlers */
  constructor(handlers) {
    this.handlers = handlers;
    this.svg = createElement("svg", { role: "group" });
    // Highlights are in a separate SVG, so that hovering repaints nothing else.
    this.highlightSvg = createElement("svg", { class: "highlights", "aria-hidden": "true" });
    this.tooltip = createElement("div", { class: "scene-tooltip", role: "tooltip", hidden: "" });
    this.root = createElement("div", { class: "scene-view" }, this.svg, this.highlightSvg, this.tooltip);
    /** @type {Scene} */ this.inputScene = { width: 1, height: 1, names: [], tooltips: [], layers: [] };
    this.targetScene = this.inputScene; // With the user's drags and zoom applied.
    this.renderedScene = this.inputScene; // The current frame of the transition to `targetScene`.
    /** @type {Map<string, number[]>} */ this.draggedPositions = new Map();
    this.viewport = { zoom: 1, x: 0, y: 0 };
    this.isZoomEnabled = false;
    /** @type {number | undefined} */ this.highlightedActor = undefined;
    /** @type {number | undefined} */ this.highlightedColumnActor = undefined; // Differs over a matrix cell.
    /** @type {number | undefined} */ this.pendingActor = undefined;
    /** @type {number | undefined} */ this.tabStopActor = undefined; // The actor with tabindex 0.
    /** @type {{hit: Hit, from: DOMPoint, moved: boolean} | undefined} */ this.press = undefined;
    /** @type {{actor: number, x: number, y: number} | undefined} */ this.tooltipAnchor = undefined;
    this.animationFrameId = 0;
    this.addEventListeners();
  }

  /** @param {Scene} scene @param {string} title */
  showScene(scene, title) {
    this.inputScene = scene;
    for (const svg of [this.svg, this.highlightSvg])
      svg.setAttribute("viewBox", `0 0 ${scene.width} ${scene.height}`);
    this.svg.setAttribute("aria-label", title);
    this.root.style.maxWidth = `${scene.width * PIXELS_PER_POINT}px`;
    this.root.classList.toggle("white-background", Boolean(scene.white_background));
    this.targetScene = this.applyDragsAndZoom();
    const skipTransition = matchMedia("(prefers-reduced-motion: reduce)").matches || this.press?.moved;
    const transitions = skipTransition ? [] : createTransitions(this.renderedScene, this.targetScene);
    const start = performance.now() - FRAME_MS;
    /** @param {boolean} isFirstFrame */
    const renderFrame = (isFirstFrame) => {
      const time = Math.min((performance.now() - start) / TRANSITION_MS, 1);
      const progress = 1 - (1 - time) ** 3;
      const layers = this.targetScene.layers.map(
        (layer, index) => (time < 1 && transitions[index]?.(progress)) || layer,
      );
      this.renderLayers(
        { ...this.targetScene, layers },
        (index) => isFirstFrame || Boolean(transitions[index]),
      );
      if (time < 1 && transitions.some(Boolean))
        this.animationFrameId = requestAnimationFrame(() => renderFrame(false));
    };
    cancelAnimationFrame(this.animationFrameId);
    renderFrame(true);
    // A click can change the tooltip text of the hovered actor.
    if (this.tooltipAnchor && !this.tooltip.hidden)
      this.showActorTooltip(this.tooltipAnchor.actor, this.tooltipAnchor.x, this.tooltipAnchor.y);
  }

  /** Return `inputScene` with the dragged positions and the viewport transform applied. @returns {Scene} */
  applyDragsAndZoom() {
    const { zoom, x: left, y: top } = this.viewport;
    const layers = this.inputScene.layers.map((layer) => {
      if (!layer.layout_id) return layer;
      const [xScale, xOffset, yScale, yOffset] = layer.transform;
      /** @type {(number[] | undefined)[]} */
      const draggedPositions = layer.actor.map((/** @type {number} */ actor) =>
        this.draggedPositions.get(`${layer.layout_id} ${actor}`),
      );
      const x = draggedPositions.map(
        (position, index) => (position ? position[0] * xScale + xOffset : layer.x[index]) * zoom + left,
      );
      const y = draggedPositions.map(
        (position, index) => (position ? position[1] * yScale + yOffset : layer.y[index]) * zoom + top,
      );
      return zoom > 1 ? this.applyZoomStyle({ ...layer, x, y }) : { ...layer, x, y };
    });
    return { ...this.inputScene, layers };
  }

  /** Enlarge the nodes, and label them if at most `MAX_ZOOM_LABELS` are in view. @param {Layer} layer */
  applyZoomStyle(layer) {
    const r = createRange(layer.x.length).map((index) =>
      Math.max(
        getColumnValue(layer.r, index),
        Math.min(getColumnValue(layer.r, index) * this.viewport.zoom ** 0.5, 6),
      ),
    );
    const inView = r.map((_, index) => this.isInViewport(layer.x[index], layer.y[index]));
    if (layer.text || inView.filter(Boolean).length > MAX_ZOOM_LABELS) return { ...layer, r };
    const text = inView.map((isVisible, index) =>
      isVisible ? this.inputScene.names[layer.actor[index]] : "",
    );
    return { ...layer, r, text, size: 9, dx: 0, dy: r.map((radius) => -radius - 6), colour: "#1f2933" };
  }

  /** @param {number} x @param {number} y */
  isInViewport(x, y) {
    return x > 0 && y > 0 && x < this.inputScene.width && y < this.inputScene.height;
  }

  /** @param {Scene} scene @param {(index: number) => boolean} hasChanged */
  renderLayers(scene, hasChanged) {
    this.renderedScene = scene;
    patchChildren(
      this.svg,
      scene.layers.map((layer) => ({ key: layer.id, tag: "g", attributes: {} })),
    );
    const primaryLayer = this.getPrimaryLayer(scene);
    if (!primaryLayer?.actor.includes(this.tabStopActor)) this.tabStopActor = primaryLayer?.actor[0];
    scene.layers.forEach((layer, index) => {
      if (!hasChanged(index)) return;
      const marks = buildMarks(layer, scene);
      for (const { attributes } of layer.actor && (layer.kind === "dots" || layer === primaryLayer)
        ? marks
        : []) {
        const actor = attributes["data-actor-id"];
        if (actor === undefined) continue;
        attributes["data-actor"] = scene.names[actor];
        if (layer !== primaryLayer) continue;
        Object.assign(attributes, {
          role: "button",
          "aria-label": scene.names[actor],
          tabindex: actor === this.tabStopActor ? 0 : -1,
        });
      }
      patchChildren(this.svg.children[index], marks);
    });
    this.highlightActor(this.highlightedActor, scene, this.highlightedColumnActor);
  }

  /** Get the layer whose actors receive the keyboard focus. @param {Scene} scene */
  getPrimaryLayer(scene) {
    const actorLayers = scene.layers.filter((layer) => layer.actor?.length);
    return (
      actorLayers.find((layer) => layer.layout_id) ??
      actorLayers.find((layer) => layer.kind === "dots") ??
      actorLayers[0]
    );
  }

  /** Redraw the node and tie layers immediately, after a drag or a zoom. */
  renderWithoutTransition() {
    cancelAnimationFrame(this.animationFrameId);
    const wasMoving = this.renderedScene !== this.targetScene;
    this.targetScene = this.applyDragsAndZoom();
    this.renderLayers(
      this.targetScene,
      (index) =>
        wasMoving || Boolean(this.targetScene.layers[index].layout_id ?? this.targetScene.layers[index].dots),
    );
  }

  /** @param {number | undefined} actor */
  highlightActor(actor, scene = this.renderedScene, columnActor = actor) {
    this.highlightedActor = actor;
    this.highlightedColumnActor = columnActor;
    const pendingLayers = scene.layers.filter(
      (layer) => layer.layout_id && layer.actor.includes(this.pendingActor),
    );
    patchChildren(this.highlightSvg, [
      ...(actor === undefined ? [] : buildHighlightMarks(scene, actor, columnActor)),
      ...pendingLayers.map((layer) =>
        buildRingMark(layer, layer.actor.indexOf(this.pendingActor), "pending-ring"),
      ),
    ]);
    if (actor === undefined) this.tooltip.hidden = true;
  }

  /** Mark the first actor of a pair that is being selected. @param {number | undefined} actor */
  setPendingActor(actor) {
    this.pendingActor = actor;
    this.highlightActor(this.highlightedActor, this.renderedScene, this.highlightedColumnActor);
  }

  /** @param {string} heading @param {string} body @param {number} x @param {number} y */
  showTooltip(heading, body, x, y) {
    const [xFraction, yFraction] = [x / this.inputScene.width, y / this.inputScene.height];
    this.tooltip.replaceChildren(createElement("b", {}, heading), body && `\n${body}`);
    Object.assign(this.tooltip.style, {
      left: `${100 * xFraction}%`,
      top: `${100 * yFraction}%`,
      transform: `translate(${xFraction > 0.6 ? "calc(-100% - 16px)" : "16px"}, ${yFraction > 0.5 ? "calc(-100% - 10px)" : "10px"})`,
    });
    this.tooltip.hidden = false;
    this.tooltipAnchor = undefined;
  }

  /** @param {number} actor @param {number} x @param {number} y */
  showActorTooltip(actor, x, y) {
    this.showTooltip(this.inputScene.names[actor] ?? "", this.inputScene.tooltips[actor] ?? "", x, y);
    this.tooltipAnchor = { actor, x, y };
  }

  /** Highlight `actor`, and show its tooltip beside its mark. @param {number} actor */
  hoverActor(actor, layer = this.getPrimaryLayer(this.targetScene)) {
    const index = layer?.actor.indexOf(actor) ?? -1;
    if (actor !== this.highlightedActor || actor !== this.highlightedColumnActor) this.highlightActor(actor);
    if (index >= 0) this.showActorTooltip(actor, layer.x[index], getColumnValue(layer.y, index));
  }

  /** Pan until `actor` is in the viewport, and highlight it. @param {number} actor */
  revealActor(actor) {
    const layer = this.getPrimaryLayer(this.targetScene);
    const index = layer.actor.indexOf(actor);
    if (!this.isInViewport(layer.x[index], layer.y[index])) {
      this.panBy(this.inputScene.width / 2 - layer.x[index], this.inputScene.height / 2 - layer.y[index]);
    }
    this.hoverActor(actor);
  }

  /** @param {number} factor */
  zoomBy(factor, x = this.inputScene.width / 2, y = this.inputScene.height / 2) {
    const zoom = Math.min(Math.max(this.viewport.zoom * factor, 1), MAX_ZOOM);
    const change = zoom / this.viewport.zoom;
    this.viewport =
      zoom === 1
        ? { zoom, x: 0, y: 0 }
        : { zoom, x: x + (this.viewport.x - x) * change, y: y + (this.viewport.y - y) * change };
    this.root.classList.toggle("zoomed", zoom > 1);
    this.panBy(0, 0);
  }

  /** @param {number} dx @param {number} dy */
  panBy(dx, dy) {
    this.viewport.x += dx;
    this.viewport.y += dy;
    this.tooltip.hidden = true;
    this.renderWithoutTransition();
  }

  /** @param {MouseEvent} event */
  getScenePoint(event) {
    return new DOMPoint(event.clientX, event.clientY).matrixTransform(this.svg.getScreenCTM().inverse());
  }

  /** Find the nearest dot within tolerance, or else the mark or cell under the pointer. @param {PointerEvent} event @returns {Hit} */
  findHit(event) {
    const { x, y } = this.getScenePoint(event);
    /** @type {Hit} */ let nearestHit = {};
    let minDistance = event.pointerType === "touch" ? TOUCH_HIT_TOLERANCE : MOUSE_HIT_TOLERANCE;
    for (const layer of this.targetScene.layers.filter(
      (item) => item.kind === "dots" && (item.actor || item.slider_bindings),
    )) {
      for (let index = 0; index < layer.x.length; index++) {
        const distance = Math.hypot(layer.x[index] - x, layer.y[index] - y) - getColumnValue(layer.r, index);
        if (distance < minDistance) {
          minDistance = distance;
          nearestHit = { actor: layer.actor?.[index], layer, index };
        }
      }
    }
    if (nearestHit.layer) return nearestHit;
    const actorId = /** @type {Element} */ (event.target).getAttribute("data-actor-id");
    if (actorId) return { actor: Number(actorId) };
    for (const layer of this.targetScene.layers.filter(
      (item) => item.kind === "cells" && item.actor_axes[0],
    )) {
      const [row, column] = [
        layer.rows[Math.floor((y - layer.y) / layer.h)],
        layer.columns[Math.floor((x - layer.x) / layer.w)],
      ];
      if (row !== undefined && column !== undefined)
        return { actor: row, cell: layer.actor_axes[1] ? [row, column] : undefined };
    }
    return {};
  }

  /** Move a dot to the scene coordinates (x, y). @param {Hit} hit @param {number} x @param {number} y @param {boolean} isFinal */
  dragNode({ layer, actor }, x, y, isFinal) {
    if (layer?.slider_bindings) {
      /** @param {number[]} stops @param {number} coordinate */
      const findNearestStop = (stops, coordinate) =>
        createRange(stops.length).reduce((a, b) =>
          Math.abs(stops[b] - coordinate) < Math.abs(stops[a] - coordinate) ? b : a,
        );
      const [xControl, yControl] = layer.slider_bindings;
      this.handlers.onHandleDrag?.({
        [xControl.control]: findNearestStop(xControl.stops, x),
        [yControl.control]: findNearestStop(yControl.stops, y),
      });
    }
    if (!layer?.layout_id || actor === undefined) return;
    const [left, top, width, height] = layer.box;
    const [xScale, xOffset, yScale, yOffset] = layer.transform;
    const clamped = [Math.min(Math.max(x, left), left + width), Math.min(Math.max(y, top), top + height)];
    const layoutX = ((clamped[0] - this.viewport.x) / this.viewport.zoom - xOffset) / xScale;
    const layoutY = ((clamped[1] - this.viewport.y) / this.viewport.zoom - yOffset) / yScale;
    this.draggedPositions.set(`${layer.layout_id} ${actor}`, [layoutX, layoutY]);
    this.tooltip.hidden = true;
    this.highlightedActor = actor;
    this.highlightedColumnActor = actor;
    if (isFinal || layer.x.length <= MAX_DRAG_REDRAW_ACTORS) this.renderWithoutTransition();
    else this.highlightActor(actor, this.applyDragsAndZoom());
    if (isFinal) this.handlers.onDragEnd?.(layer.layout_id, actor, layoutX, layoutY);
  }

  /** Listen on the wrapper element, since Chromium makes an SVG with focus listeners a tab stop. */
  addEventListeners() {
    /** @param {string} type @param {(event: any) => void} listener */
    const addListener = (type, listener) => this.root.addEventListener(type, listener, { passive: false });
    addListener("pointerdown", (event) => this.handlePointerDown(event));
    addListener("pointermove", (event) => this.handlePointerMove(event));
    addListener("pointerup", (event) => this.handlePointerUp(event));
    addListener("pointercancel", () => {
      this.press = undefined;
    });
    addListener("pointerleave", (event) => event.pointerType === "touch" || this.highlightActor(undefined));
    // A touch on an actor drags it, and a touch elsewhere scrolls the page.
    addListener(
      "touchstart",
      (event) =>
        (this.press?.hit.layer || this.viewport.zoom > 1) && event.cancelable && event.preventDefault(),
    );
    addListener("focusin", (event) => this.press || this.hoverActor(Number(event.target.dataset.actorId)));
    addListener("focusout", () => this.press || this.highlightActor(undefined));
    addListener("keydown", (event) => this.handleKeyDown(event));
    addListener("wheel", (event) => {
      if (!this.isZoomEnabled || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      const { x, y } = this.getScenePoint(event);
      this.zoomBy(Math.exp(-Math.min(Math.max(event.deltaY, -40), 40) / 100), x, y);
    });
  }

  /** @param {PointerEvent} event */
  handlePointerDown(event) {
    if (event.button) return;
    this.press = { hit: this.findHit(event), from: this.getScenePoint(event), moved: false };
    if (this.press.hit.layer || this.viewport.zoom > 1) this.svg.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  handlePointerMove(event) {
    const press = event.buttons ? this.press : undefined;
    const point = this.getScenePoint(event);
    if (!press) return this.handleHover(event);
    press.moved ||= Math.hypot(point.x - press.from.x, point.y - press.from.y) > DRAG_THRESHOLD;
    if (!press.moved) return;
    if (press.hit.layer) return this.dragNode(press.hit, point.x, point.y, false);
    if (this.viewport.zoom > 1) this.panBy(point.x - press.from.x, point.y - press.from.y);
    press.from = point;
  }

  /** @param {PointerEvent} event */
  handleHover(event) {
    const { actor, layer, cell } = this.findHit(event);
    const { x, y } = this.getScenePoint(event);
    const { names } = this.inputScene;
    this.svg.style.cursor = layer?.layout_id || layer?.slider_bindings ? "grab" : "";
    const columnActor = cell?.[1] ?? actor;
    if (actor !== this.highlightedActor || columnActor !== this.highlightedColumnActor)
      this.highlightActor(actor, this.renderedScene, columnActor);
    if (actor === undefined) return;
    if (cell) this.showTooltip(`Row ${names[cell[0]]}, column ${names[cell[1]]}`, "", x, y);
    else if (layer) this.hoverActor(actor, layer);
    else this.showActorTooltip(actor, x, y);
  }

  /** @param {PointerEvent} event */
  handlePointerUp(event) {
    const { press } = this;
    const { x, y } = this.getScenePoint(event);
    this.press = undefined;
    if (!press) return;
    if (press.moved) return this.dragNode(press.hit, x, y, true);
    const { actor, cell } = press.hit;
    this.handleHover(event);
    if (cell && this.handlers.onCellClick) this.handlers.onCellClick(cell[0], cell[1]);
    else if (actor !== undefined) this.handlers.onActorClick?.(actor);
    else this.handlers.onCancel?.();
  }

  /** Arrow keys move the focus, and with Shift the actor. Enter and Space click. @param {KeyboardEvent} event */
  handleKeyDown(event) {
    const layer = this.getPrimaryLayer(this.targetScene);
    const actor = Number(/** @type {SVGElement} */ (event.target).dataset.actorId);
    const index = layer.actor.indexOf(actor);
    const direction = ARROW_DIRECTIONS[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (direction && event.shiftKey) {
      const x = layer.x[index] + KEYBOARD_DRAG_STEP * direction[0];
      const y = layer.y[index] + KEYBOARD_DRAG_STEP * direction[1];
      this.dragNode({ layer, actor }, x, y, true);
    } else if (direction) {
      this.tabStopActor = layer.actor.at((index + direction[0] + direction[1]) % layer.actor.length);
      this.renderLayers(
        this.renderedScene,
        (layerIndex) => this.renderedScene.layers[layerIndex].id === layer.id,
      );
      this.svg.querySelector("[tabindex='0']").focus();
      this.revealActor(Number(this.tabStopActor));
    } else if (!event.shiftKey && (event.key === "Enter" || event.key === " "))
      this.handlers.onActorClick?.(actor);
    else if (event.key === "Escape") {
      this.handlers.onCancel?.();
      this.highlightActor(undefined);
    } else return;
    event.preventDefault();
  }
}
