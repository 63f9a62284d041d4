// Conversion of a scene's layers to SVG nodes. netlab/plot/scene/core.py defines the layer format.

/** @typedef {Record<string, any>} Layer */
/**
 * @typedef {object} Scene
 * @property {number} width
 * @property {number} height
 * @property {string[]} names Actor names, indexed by actor id.
 * @property {string[]} tooltips Tooltip texts, indexed by actor id.
 * @property {Layer[]} layers
 * @property {boolean} [white_background] Whether it overlays a white image, regardless of the theme.
 */
/** @typedef {{key: string, tag: string, attributes: Record<string, any>, text?: string}} Mark */

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
/** @type {Record<string, string>} */
const THEME_VARIABLES = {
  "#1f2933": "var(--foreground)",
  "#ffffff": "var(--background)",
  "#8794a1": "var(--tie)",
  "#dde2e7": "var(--grid-line)",
  "#0072b2": "var(--blue)",
  "#a9d0ea": "var(--light-blue)",
};

/** Get a layer column's value for one mark. @param {any} column @param {number} index */
export const getColumnValue = (column, index) => (Array.isArray(column) ? column[index] : column);
/** @param {string} colour */
const toThemeColour = (colour) => THEME_VARIABLES[colour] ?? colour;
/** @param {number} value */
const roundCoordinate = (value) => Math.round(value * 100) / 100;
/** @param {number} count */
export const createRange = (count) => Array.from({ length: count }, (_, index) => index);
/** @param {Layer} layer @param {number} index */
const getMarkKey = (layer, index) => String(layer.key?.[index] ?? index);

/** @param {Layer} layer @param {Scene} scene @param {number[]} [indices] Defaults to all marks. @returns {Mark[]} */
export function buildMarks(layer, scene, indices) {
  const markIndices = indices ?? createRange((layer.source ?? layer.points ?? layer.x).length ?? 0);
  switch (layer.kind) {
    case "dots":
      return [
        ...markIndices.map((index) => buildDotMark(layer, index)),
        ...(layer.text ? markIndices.map((index) => buildLabelMark(layer, index)) : []),
      ];
    case "ties":
      return buildTieMarks(layer, getNodeLayer(layer, scene), markIndices);
    case "cells":
      return buildCellMarks(layer);
    case "boxes":
      return markIndices.map((index) => buildBoxMark(layer, index));
    case "lines":
      return markIndices.map((index) => buildLineMark(layer, index));
    case "text":
      return markIndices.map((index) => buildTextMark(layer, index));
    default: {
      const href = `data:image/png;base64,${layer.png}`;
      const attributes = { x: layer.x, y: layer.y, width: layer.w, height: layer.h, href };
      return [{ key: "image", tag: "image", attributes }];
    }
  }
}

/** @param {Layer} layer A layer of ties. @param {Scene} scene */
export function getNodeLayer(layer, scene) {
  return /** @type {Layer} */ (scene.layers.find((other) => other.id === layer.dots));
}

/** @param {number} x @param {number} y @param {number} r */
export function formatCirclePath(x, y, r) {
  return `M${roundCoordinate(x - r)} ${roundCoordinate(y)}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0Z`;
}

/** @param {Layer} layer @param {number} index @returns {Mark} */
function buildDotMark(layer, index) {
  const [x, y] = [layer.x[index], layer.y[index]];
  const r = roundCoordinate(getColumnValue(layer.r, index));
  /** @type {number[][]} */
  const vertices = layer.shape_vertices[getColumnValue(layer.shape, index)];
  const outline = vertices.map(([dx, dy]) => `${roundCoordinate(x + r * dx)} ${roundCoordinate(y + r * dy)}`);
  const fill = getColumnValue(layer.fill, index);
  const attributes = {
    class: "dot",
    d: vertices.length ? `M${outline.join("L")}Z` : formatCirclePath(x, y, r),
    fill: layer.edge ? fill : toThemeColour(fill),
    "stroke-width": layer.edge,
    opacity: getColumnValue(layer.opacity, index),
    "data-actor-id": layer.actor?.[index],
  };
  return { key: getMarkKey(layer, index), tag: "path", attributes };
}

/** @param {Layer} layer @param {number} index @returns {Mark} */
function buildLabelMark(layer, index) {
  const mark = buildTextMark(layer, index);
  Object.assign(mark.attributes, {
    class: layer.has_inside_labels ? "node-label" : "node-label outside",
    "data-actor-id": undefined,
  });
  return { ...mark, key: `name ${mark.key}` };
}

/** @param {Layer} layer @param {number} index @returns {Mark} */
function buildTextMark(layer, index) {
  const x = roundCoordinate(layer.x[index] + getColumnValue(layer.dx, index));
  const y = roundCoordinate(getColumnValue(layer.y, index) + getColumnValue(layer.dy, index));
  const rotation = getColumnValue(layer.rotation, index);
  const attributes = {
    x,
    y,
    transform: rotation ? `rotate(${rotation} ${x} ${y})` : undefined,
    fill: toThemeColour(getColumnValue(layer.colour, index)),
    "font-size": getColumnValue(layer.size, index),
    "font-weight": getColumnValue(layer.bold, index) ? "bold" : undefined,
    "text-anchor": getColumnValue(layer.anchor, index) ?? "middle",
    "data-actor-id": layer.actor?.[index],
  };
  return { key: getMarkKey(layer, index), tag: "text", attributes, text: getColumnValue(layer.text, index) };
}

/** @param {Layer} layer @param {number} index @returns {Mark} */
function buildBoxMark(layer, index) {
  const attributes = {
    x: roundCoordinate(layer.x[index]),
    y: roundCoordinate(getColumnValue(layer.y, index)),
    width: roundCoordinate(getColumnValue(layer.w, index)),
    height: roundCoordinate(getColumnValue(layer.h, index)),
    fill: toThemeColour(getColumnValue(layer.fill, index)),
    stroke: toThemeColour(getColumnValue(layer.stroke, index)),
    "stroke-width": layer.width,
    opacity: getColumnValue(layer.opacity, index),
    "data-actor-id": layer.actor?.[index],
  };
  return { key: getMarkKey(layer, index), tag: "rect", attributes };
}

/** @param {Layer} layer @param {number} index */
function getStrokeAttributes(layer, index) {
  return {
    fill: "none",
    stroke: toThemeColour(getColumnValue(layer.colour, index)),
    "stroke-width": getColumnValue(layer.width, index),
    "stroke-dasharray": layer.dashed ? "4.5 3.5" : undefined,
    opacity: roundCoordinate(getColumnValue(layer.opacity, index) * (layer.opacityFactors?.[index] ?? 1)),
  };
}

/** @param {Layer} layer @param {number} index @returns {Mark} */
function buildLineMark(layer, index) {
  const d = `M${layer.points[index].map((/** @type {number[]} */ point) => point.map(roundCoordinate).join(" ")).join("L")}`;
  return {
    key: getMarkKey(layer, index),
    tag: "path",
    attributes: { d, ...getStrokeAttributes(layer, index) },
  };
}

/**
 * Ties with equal stroke attributes share one path element, so that thousands render fast.
 * @param {Layer} layer @param {Layer} dots @param {number[]} indices @returns {Mark[]}
 */
function buildTieMarks(layer, dots, indices) {
  /** @type {Map<string, {strokeAttributes: Record<string, any>, linePath: string, arrowheadPath: string}>} */
  const batches = new Map();
  for (const index of indices) {
    const strokeAttributes = getStrokeAttributes(layer, index);
    const key = `${strokeAttributes.stroke} ${strokeAttributes["stroke-width"]} ${strokeAttributes.opacity}`;
    const batch = batches.get(key) ?? { strokeAttributes, linePath: "", arrowheadPath: "" };
    batches.set(key, batch);
    const [source, target] = [layer.source[index], layer.target[index]];
    const curvature = getColumnValue(layer.curvature, index);
    const [x, y] = [dots.x[source], dots.y[source]];
    const [targetX, targetY] = [dots.x[target], dots.y[target]];
    const r = getColumnValue(dots.r, target);
    if (layer.is_loop) {
      batch.linePath += formatCirclePath(
        x + 1.3 * r * Math.cos(curvature),
        y + 1.3 * r * Math.sin(curvature),
        roundCoordinate(0.9 * r),
      );
      continue;
    }
    const controlX = (x + targetX - curvature * (targetY - y)) / 2;
    const controlY = (y + targetY + curvature * (targetX - x)) / 2;
    const command = curvature ? `Q${roundCoordinate(controlX)} ${roundCoordinate(controlY)} ` : "L";
    batch.linePath += `M${roundCoordinate(x)} ${roundCoordinate(y)}${command}${roundCoordinate(targetX)} ${roundCoordinate(targetY)}`;
    if (layer.arrowhead_size)
      batch.arrowheadPath += formatArrowheadPath(
        targetX,
        targetY,
        Math.atan2(targetY - controlY, targetX - controlX),
        r + 0.5,
        layer.arrowhead_size,
      );
  }
  return [...batches].flatMap(([key, { strokeAttributes, linePath, arrowheadPath }]) => [
    { key, tag: "path", attributes: { class: "ties", d: linePath, ...strokeAttributes } },
    {
      key: `heads ${key}`,
      tag: "path",
      attributes: { d: arrowheadPath, fill: strokeAttributes.stroke, opacity: strokeAttributes.opacity },
    },
  ]);
}

/** @param {number} x @param {number} y @param {number} angle @param {number} tipOffset @param {number} size */
function formatArrowheadPath(x, y, angle, tipOffset, size) {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const vertices = [
    [tipOffset, 0],
    [tipOffset + size, 0.36 * size],
    [tipOffset + size, -0.36 * size],
  ].map(
    ([parallel, perpendicular]) =>
      `${roundCoordinate(x - parallel * cos - perpendicular * sin)} ${roundCoordinate(y - parallel * sin + perpendicular * cos)}`,
  );
  return `M${vertices.join("L")}Z`;
}

/**
 * Build one path per shade. During a transition, `rowPositions` and `columnPositions` are fractional indices.
 * @param {Layer} layer @returns {Mark[]}
 */
function buildCellMarks(layer) {
  const columnCount = layer.columns.length;
  return layer.shade_groups.map((/** @type {{shade: number | null, cells: number[]}} */ { shade, cells }) => {
    let d = "";
    for (const cell of cells) {
      const [row, column] = [Math.floor(cell / columnCount), cell % columnCount];
      const x = roundCoordinate(layer.x + (layer.columnPositions?.[column] ?? column) * layer.w);
      const y = roundCoordinate(layer.y + (layer.rowPositions?.[row] ?? row) * layer.h);
      d += `M${x} ${y}h${layer.w}v${layer.h}h${-layer.w}Z`;
    }
    const baseColour = shade === null ? "var(--tie)" : shade > 0 ? "var(--positive)" : "var(--negative)";
    const fill = `color-mix(in srgb, ${baseColour} ${Math.abs(shade ?? 0.5) * 100}%, var(--background))`;
    return { key: String(shade), tag: "path", attributes: { class: "cells", d, fill } };
  });
}

/** Each parent's children, by key. @type {WeakMap<Element, Map<string, {node: SVGElement, mark: Mark}>>} */
const renderedChildren = new WeakMap();

/** Reconcile the children of `parent` with `marks`, reusing nodes by key. @param {Element} parent @param {Mark[]} marks */
export function patchChildren(parent, marks) {
  const previousChildren = renderedChildren.get(parent) ?? new Map();
  const currentChildren = new Map();
  for (const mark of marks) {
    let key = `${mark.tag} ${mark.key}`;
    while (currentChildren.has(key)) key += "+";
    const previous = previousChildren.get(key);
    const node = previous?.node ?? document.createElementNS(SVG_NAMESPACE, mark.tag);
    for (const name of Object.keys({ ...previous?.mark.attributes, ...mark.attributes })) {
      const value = mark.attributes[name];
      if (value === previous?.mark.attributes[name]) continue;
      if (value === undefined) node.removeAttribute(name);
      else node.setAttribute(name, value);
    }
    if (mark.text !== previous?.mark.text) node.textContent = mark.text ?? "";
    currentChildren.set(key, { node, mark });
  }
  for (const [key, { node }] of previousChildren) if (!currentChildren.has(key)) node.remove();
  let next = parent.firstChild;
  for (const { node } of currentChildren.values()) {
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
  renderedChildren.set(parent, currentChildren);
}

/** @param {string} tag @param {Record<string, string>} [attributes] @param {(Node | string)[]} children */
export function createElement(tag, attributes = {}, ...children) {
  const node = tag === "svg" ? document.createElementNS(SVG_NAMESPACE, tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return /** @type {any} */ (node);
}

/**
 * Build the marks that highlight `actor` in every panel. Matrices highlight the column of `columnActor`.
 * @param {Scene} scene @param {number} actor @returns {Mark[]}
 */
export function buildHighlightMarks(scene, actor, columnActor = actor) {
  return scene.layers.flatMap((layer) => {
    const marks =
      layer.kind === "cells"
        ? buildBandMarks(layer, actor, columnActor)
        : buildLayerHighlights(layer, scene, layer.is_column_label ? columnActor : actor);
    for (const mark of marks) {
      mark.key = `${layer.id} ${mark.key}`;
      mark.attributes["data-actor-id"] = undefined;
    }
    return marks;
  });
}

/** @param {Layer} layer @param {Scene} scene @param {number} actor @returns {Mark[]} */
function buildLayerHighlights(layer, scene, actor) {
  if (layer.members) {
    const ancestorIndices = createRange(layer.points.length).filter((index) =>
      layer.members[index].includes(actor),
    );
    return buildMarks({ ...layer, colour: "var(--alert)", width: 2.5 }, scene, ancestorIndices);
  }
  const actorIndex = layer.actor?.indexOf(actor) ?? -1;
  if (actorIndex < 0) return [];
  if (layer.kind === "text") return buildMarks({ ...layer, colour: "var(--alert)" }, scene, [actorIndex]);
  if (layer.kind === "boxes") {
    return buildMarks({ ...layer, fill: "none", stroke: "var(--alert)", width: 2 }, scene, [actorIndex]);
  }
  /** @type {Mark[]} */
  const marks = [];
  const neighbourhood = new Set([actorIndex]);
  if (layer.box) {
    const [x, y, width, height] = layer.box;
    marks.push({ key: "overlay", tag: "rect", attributes: { class: "dim-overlay", x, y, width, height } });
  }
  for (const tieLayer of scene.layers.filter((other) => other.dots === layer.id)) {
    const indices = createRange(tieLayer.source.length).filter(
      (tie) => tieLayer.source[tie] === actorIndex || tieLayer.target[tie] === actorIndex,
    );
    for (const tie of indices) neighbourhood.add(tieLayer.source[tie]).add(tieLayer.target[tie]);
    const colour = tieLayer.colour === "#8794a1" ? "#1f2933" : tieLayer.colour;
    const width = createRange(tieLayer.source.length).map((tie) =>
      Math.max(getColumnValue(tieLayer.width, tie), 1.2),
    );
    marks.push(...buildMarks({ ...tieLayer, colour, width, opacity: 1 }, scene, indices));
  }
  return [
    ...marks,
    ...buildMarks(layer, scene, [...neighbourhood]),
    buildRingMark(layer, actorIndex, "ring"),
  ];
}

/** @param {Layer} layer @param {number} index @param {string} className @returns {Mark} */
export function buildRingMark(layer, index, className) {
  const d = formatCirclePath(
    layer.x[index],
    layer.y[index],
    roundCoordinate(1.15 * getColumnValue(layer.r, index) + 2.5),
  );
  return { key: `${className} ${layer.id}`, tag: "path", attributes: { class: className, d } };
}

/**
 * Build the bands over the row of `rowActor` and the column of `columnActor` in a matrix.
 * @param {Layer} layer @param {number} rowActor @param {number} columnActor @returns {Mark[]}
 */
function buildBandMarks(layer, rowActor, columnActor) {
  const row = layer.actor_axes[0] ? layer.rows.indexOf(rowActor) : -1;
  const column = layer.actor_axes[1] ? layer.columns.indexOf(columnActor) : -1;
  const matrixBounds = {
    x: layer.x,
    y: layer.y,
    width: layer.w * layer.columns.length,
    height: layer.h * layer.rows.length,
  };
  const bandBounds = [
    row < 0 ? null : { y: layer.y + row * layer.h, height: layer.h },
    column < 0 ? null : { x: layer.x + column * layer.w, width: layer.w },
  ];
  return bandBounds.flatMap((bounds, axis) =>
    bounds
      ? [{ key: `band ${axis}`, tag: "rect", attributes: { class: "band", ...matrixBounds, ...bounds } }]
      : [],
  );
}
