// An explorer's controls. netlab/explore/controls.py defines the settings of each.
import { createElement } from "./marks.js";
import { createAnswerValueFields, createSuggestionButtons, createTablePreview } from "./upload_controls.js";

/** @import { Control, ControlChannel, Settings } from "./control_types.js" */

const CHUNK_BYTES = 4e6; // Jupyter's server accepts messages of up to 10 MB.
const PLAYBACK_DURATION_MS = 12000;
const MIN_PLAYBACK_INTERVAL_MS = 120;
const MAX_PLAYBACK_INTERVAL_MS = 700;

/** @param {string} text @param {() => void} onClick */
export function createButton(text, onClick, label = text) {
  const node = createElement("button", { type: "button", "aria-label": label, title: label }, text);
  node.addEventListener("click", onClick);
  return node;
}

/** @param {Settings} initialSettings @param {ControlChannel} channel @returns {Control} */
export function createControl(initialSettings, channel) {
  /** @type {Record<string, (initialSettings: Settings, channel: ControlChannel) => Control>} */
  const factories = {
    slider: createSlider,
    menu: createMenu,
    switch: createCheckbox,
    text: createTextInput,
    edits: createClearButton,
    files: createFileInput,
    table_preview: createTablePreview,
    answer_values: createAnswerValueFields,
    suggestions: createSuggestionButtons,
  };
  return factories[initialSettings.kind](initialSettings, channel);
}

/** @param {Settings} initialSettings @param {ControlChannel} channel @returns {Control} */
function createSlider({ label, options, play }, channel) {
  const input = createElement("input", { type: "range", role: "slider", min: "0", "aria-label": label });
  const valueLabel = createElement("span", { class: "readout", "aria-hidden": "true" });
  valueLabel.style.minWidth = `${Math.max(...options.map((/** @type {string} */ text) => text.length))}ch`;
  /** @param {number} index */
  const showIndex = (index) => {
    input.value = index;
    valueLabel.textContent = options[input.valueAsNumber];
    input.setAttribute("aria-valuetext", valueLabel.textContent);
  };
  /** @param {number} index */
  const selectIndex = (index) => {
    showIndex(index);
    channel.setValue(input.valueAsNumber);
  };
  input.addEventListener("input", () => selectIndex(input.valueAsNumber));
  const node = createElement(
    "span",
    { class: "control" },
    createElement("label", {}, label, input),
    valueLabel,
  );
  if (play) node.append(...createPlaybackButtons(input, selectIndex, channel));
  return {
    node,
    selectIndex,
    update({ enabled_count: enabledCount, value }) {
      input.max = enabledCount - 1;
      showIndex(value);
    },
  };
}

/**
 * Create the step and play buttons of a slider.
 * @param {HTMLInputElement} input @param {(index: number) => void} selectIndex @param {ControlChannel} channel
 */
function createPlaybackButtons(input, selectIndex, channel) {
  let timer = 0;
  const isAtEnd = () => input.value === input.max;
  /** @param {boolean} isPlaying */
  const setPlaying = (isPlaying) => {
    clearInterval(timer);
    const intervalMs = Math.min(
      Math.max(PLAYBACK_DURATION_MS / Number(input.max), MIN_PLAYBACK_INTERVAL_MS),
      MAX_PLAYBACK_INTERVAL_MS,
    );
    timer = isPlaying ? setInterval(advancePlayback, intervalMs) : 0;
    playButton.textContent = playButton.ariaLabel = playButton.title = isPlaying ? "Pause" : "Play";
  };
  const advancePlayback = () => {
    if (!channel.isBusy()) selectIndex(input.valueAsNumber + 1);
    if (isAtEnd() || !input.isConnected) setPlaying(false);
  };
  /** @param {number} offset */
  const stepBy = (offset) => {
    setPlaying(false);
    selectIndex(input.valueAsNumber + offset);
  };
  const playButton = createButton("Play", () => {
    if (!timer) selectIndex(isAtEnd() ? 0 : input.valueAsNumber + 1);
    setPlaying(!timer);
  });
  playButton.className = "play";
  input.addEventListener("input", () => setPlaying(false));
  return [
    createButton("‹", () => stepBy(-1), "Step back"),
    playButton,
    createButton("›", () => stepBy(1), "Step forward"),
  ];
}

/** @param {Settings} initialSettings @param {Pick<ControlChannel, "setValue">} channel @returns {Control} */
export function createMenu({ label, options }, channel) {
  const optionElements = options.map((/** @type {string} */ text) => createElement("option", {}, text));
  const select = createElement("select", { role: "combobox", "aria-label": label }, ...optionElements);
  select.addEventListener("change", () => channel.setValue(select.selectedIndex));
  return {
    node: createElement("label", { class: "control" }, label, select),
    selectIndex(index) {
      select.selectedIndex = index;
      channel.setValue(index);
    },
    update({ enabled_count: enabledCount, value }) {
      for (const [index, option] of optionElements.entries())
        option.hidden = option.disabled = index >= enabledCount;
      select.selectedIndex = value;
    },
  };
}

/** @param {Settings} initialSettings @param {ControlChannel} channel @returns {Control} */
function createCheckbox({ label }, channel) {
  const input = createElement("input", { type: "checkbox", role: "checkbox" });
  input.addEventListener("change", () => channel.setValue(input.checked));
  return {
    node: createElement("label", { class: "control" }, input, label),
    update({ value }) {
      input.checked = value;
    },
  };
}

/** @param {Settings} initialSettings @param {ControlChannel} channel @returns {Control} */
function createTextInput({ label }, channel) {
  const input = createElement("input", { type: "text", role: "textbox", size: "14" });
  input.addEventListener("change", () => channel.setValue(input.value));
  return {
    node: createElement("label", { class: "control" }, label, input),
    update({ value }) {
      if (document.activeElement !== input) input.value = value;
    },
  };
}

/** @param {Settings} initialSettings @param {ControlChannel} channel @returns {Control} */
function createClearButton({ label }, channel) {
  const clearButton = createButton(label, () => channel.sendAction({ clear: true }));
  return {
    node: createElement("span", { class: "control" }, clearButton),
    update({ value }) {
      // `disabled` would remove the focus, so the next key press would go to the notebook.
      clearButton.ariaDisabled = String(!value);
    },
  };
}

/** @param {Settings} initialSettings @param {ControlChannel} channel @returns {Control} */
function createFileInput({ label }, channel) {
  const input = createElement("input", { type: "file", multiple: "", hidden: "" });
  input.addEventListener("change", async () => {
    channel.sendAction({ first: true });
    for (const file of [...input.files]) {
      for (let offset = 0; offset === 0 || offset < file.size; offset += CHUNK_BYTES) {
        channel.sendAction({ name: file.name }, await file.slice(offset, offset + CHUNK_BYTES).arrayBuffer());
      }
    }
    channel.sendAction({ last: true });
    input.value = "";
  });
  const browseButton = createButton(label, () => input.click());
  const clearButton = createButton(
    "Clear",
    () => channel.sendAction({ first: true, last: true }),
    `Clear ${label}`,
  );
  return {
    node: createElement("span", { class: "control" }, browseButton, clearButton, input),
    update({ value }) {
      browseButton.textContent = browseButton.ariaLabel = value ? `${label} (${value})` : label;
      clearButton.ariaDisabled = String(!value);
    },
  };
}
