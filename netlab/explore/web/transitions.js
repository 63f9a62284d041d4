// Transitions between scenes: marks are interpolated, ties fade, and matrix rows are reordered.
import { createRange, getColumnValue, getNodeLayer } from "./marks.js";

/** @import { Layer, Scene } from "./marks.js" */
/** @typedef {(progress: number) => Layer} Transition */

const MAX_ANIMATION_COST = 6000;

/** Create a transition for each layer of `to`, or null if it is not animated. @param {Scene} from @param {Scene} to */
export function createTransitions(from, to) {
  const transitions = to.layers.map((layer) => {
    const oldLayer = from.layers.find((other) => other.id === layer.id && other.kind === layer.kind);
    if (
      !oldLayer ||
      estimateRenderCost(oldLayer) > MAX_ANIMATION_COST ||
      estimateRenderCost(layer) > MAX_ANIMATION_COST
    )
      return null;
    if (layer.kind === "ties")
      return createFadeTransition(oldLayer, getNodeLayer(oldLayer, from), layer, getNodeLayer(layer, to));
    if (layer.kind === "cells") return createReorderTransition(oldLayer, layer);
    if (layer.kind === "lines") return createPathTransition(oldLayer, layer);
    return layer.kind === "image" ? null : createMarkTransition(oldLayer, layer);
  });
  // A tie layer must be redrawn whenever its node layer moves.
  return to.layers.map((layer, index) => {
    const hasMovingNodes = layer.kind === "ties" && transitions[to.layers.indexOf(getNodeLayer(layer, to))];
    return transitions[index] ?? (hasMovingNodes ? () => layer : null);
  });
}

/** @param {Layer} layer */
function estimateRenderCost(layer) {
  const cellCount = layer.shade_groups?.reduce(
    (/** @type {number} */ sum, /** @type {Layer} */ item) => sum + item.cells.length,
    0,
  );
  return cellCount ?? 2 * (layer.source?.length ?? 7 * (layer.x?.length ?? 0));
}

/** @param {number} from @param {number} to @param {number} progress */
const interpolate = (from, to, progress) => from + (to - from) * progress;

/** Find each new key's index in `oldKeys`, or undefined. @param {any[]} oldKeys @param {any[]} newKeys */
function findPreviousIndices(oldKeys, newKeys) {
  const oldIndices = new Map(oldKeys.map((key, index) => [key, index]));
  return newKeys.map((key) => oldIndices.get(key));
}

/** @param {Layer} oldLayer @param {Layer} layer @returns {Transition | null} */
function createMarkTransition(oldLayer, layer) {
  if (!layer.key && oldLayer.x.length !== layer.x.length) return null;
  const previousIndices = findPreviousIndices(
    oldLayer.key ?? createRange(oldLayer.x.length),
    layer.key ?? createRange(layer.x.length),
  );
  const changedColumns = ["x", "y", "r", "w", "h", "dx", "dy"].flatMap((name) => {
    if (layer[name] === undefined || oldLayer[name] === undefined) return [];
    const endpoints = previousIndices.map((oldIndex, index) => [
      oldIndex === undefined ? getColumnValue(layer[name], index) : getColumnValue(oldLayer[name], oldIndex),
      getColumnValue(layer[name], index),
    ]);
    return endpoints.some(([from, to]) => from !== to) ? [{ name, endpoints }] : [];
  });
  if (!changedColumns.length) return null;
  return (progress) => ({
    ...layer,
    ...Object.fromEntries(
      changedColumns.map(({ name, endpoints }) => [
        name,
        endpoints.map(([from, to]) => interpolate(from, to, progress)),
      ]),
    ),
  });
}

/** @param {Layer} oldLayer @param {Layer} layer @returns {Transition | null} */
function createPathTransition(oldLayer, layer) {
  const [oldCoordinates, newCoordinates] = [oldLayer.points.flat(2), layer.points.flat(2)];
  const hasSameShape =
    oldLayer.points.length === layer.points.length && oldCoordinates.length === newCoordinates.length;
  if (
    !hasSameShape ||
    newCoordinates.every(
      (/** @type {number} */ value, /** @type {number} */ index) => value === oldCoordinates[index],
    )
  )
    return null;
  return (progress) => {
    let index = 0;
    /** @param {any} value @returns {any} */
    const interpolateNested = (value) =>
      Array.isArray(value)
        ? value.map(interpolateNested)
        : interpolate(oldCoordinates[index++], value, progress);
    return { ...layer, points: interpolateNested(layer.points) };
  };
}

/** @param {Layer} oldLayer @param {Layer} layer @returns {Transition | null} */
function createReorderTransition(oldLayer, layer) {
  const [rows, columns] = [
    ["rows", "rowPositions"],
    ["columns", "columnPositions"],
  ].map(([keysProperty, positionsProperty]) =>
    findPreviousIndices(oldLayer[keysProperty], layer[keysProperty]).map((oldIndex, index) =>
      oldIndex === undefined ? index : (oldLayer[positionsProperty]?.[oldIndex] ?? oldIndex),
    ),
  );
  if ([rows, columns].every((starts) => starts.every((start, index) => start === index))) return null;
  return (progress) => ({
    ...layer,
    rowPositions: rows.map((start, index) => interpolate(start, index, progress)),
    columnPositions: columns.map((start, index) => interpolate(start, index, progress)),
  });
}

/** @param {Layer} oldLayer @param {Layer} oldDots @param {Layer} layer @param {Layer} dots @returns {Transition | null} */
function createFadeTransition(oldLayer, oldDots, layer, dots) {
  if (String(oldDots.key) !== String(dots.key)) return null;
  /** @param {Layer} ties */
  const getTieKeys = (ties) =>
    createRange(ties.tieCount ?? ties.source.length).map((tie) => `${ties.source[tie]} ${ties.target[tie]}`);
  const [oldKeys, newKeys] = [getTieKeys(oldLayer), getTieKeys(layer)];
  const [oldKeySet, newKeySet] = [new Set(oldKeys), new Set(newKeys)];
  const removedTies = createRange(oldKeys.length).filter((tie) => !newKeySet.has(oldKeys[tie]));
  if (!removedTies.length && oldKeys.length === newKeys.length) return null;
  const columns = ["source", "target", "curvature", "width", "opacity"].map((name) => [
    name,
    [
      ...newKeys.map((_, tie) => getColumnValue(layer[name], tie)),
      ...removedTies.map((tie) => getColumnValue(oldLayer[name], tie)),
    ],
  ]);
  return (progress) => ({
    ...layer,
    ...Object.fromEntries(columns),
    tieCount: newKeys.length,
    opacityFactors: [
      ...newKeys.map((key) => (oldKeySet.has(key) ? 1 : progress)),
      ...removedTies.map(() => 1 - progress),
    ],
  });
}
