// An explorer's root element: its controls, scene, caption and code.
import { createButton, createControl, createMenu } from "./controls.js";
import { createElement } from "./marks.js";
import { SceneView } from "./scene_view.js";

/** @import { Control, Settings } from "./control_types.js" */
/** @import { Scene } from "./marks.js" */
/**
 * @typedef {object} State
 * @property {string} title
 * @property {Record<string, Settings>} controls
 * @property {Scene} scene
 * @property {string} caption
 * @property {string} code
 * @property {boolean} failed
 * @property {boolean} [is_zoomable]
 * @property {boolean} [can_undo]
 * @property {string | null} [button]
 * @property {string} [note]
 */
/** @typedef {Record<string, any>} Message */
/** @typedef {{send: (message: Message, content?: ArrayBuffer) => void, isBusy: () => boolean}} Backend */

const ZOOM_STEP = 1.6;
const COPY_FEEDBACK_MS = 1500;
const KEYBOARD_HELP =
  "In the picture, arrow keys go from actor to actor, Enter clicks, and Shift with an arrow moves one.";

export function injectStylesheet() {
  const style = document.getElementById("netlab-style") ?? createElement("style", { id: "netlab-style" });
  const text = /** @type {any} */ (globalThis).netlabStyle;
  if (style.textContent !== text) style.textContent = text;
  if (!style.isConnected) document.head.append(style);
}

/**
 * Stop unmodified key events, which JupyterLab and the slides bind as shortcuts. Save and run-cell propagate.
 * @param {HTMLElement} root
 */
export function isolateKeyEvents(root) {
  root.addEventListener("keydown", (event) => {
    const isCommand = event.ctrlKey || event.metaKey || (event.shiftKey && event.key === "Enter");
    const isTextEditing = event.target instanceof HTMLInputElement && "acvxz".includes(event.key);
    if (!isCommand || isTextEditing) event.stopPropagation();
  });
}

export class ExplorerView {
  /** @param {State} state @param {Backend} backend */
  constructor(state, backend) {
    injectStylesheet();
    this.state = state;
    this.backend = backend;
    const entries = Object.entries(state.controls);
    /** @type {Record<string, Control>} */
    this.controls = Object.fromEntries(
      entries.map(([name, initialSettings]) => [
        name,
        createControl(initialSettings, this.createChannel(name)),
      ]),
    );
    this.tools = entries.flatMap(([name, { tools }]) =>
      (tools ?? []).map((/** @type {Settings} */ tool, /** @type {number} */ index) => ({
        ...tool,
        name,
        index,
      })),
    );
    this.actorPickers = entries.filter(([, { actors }]) => actors).map(([name]) => name);
    this.toolIndex = 0;
    this.pickerIndex = 0;
    /** @type {SceneView} */
    this.sceneView = new SceneView({
      onActorClick: (actor) => this.handleActorClick(actor),
      onCellClick: (row, column) =>
        this.tools[this.toolIndex]?.pair ? this.sendEdit([row, column]) : this.handleActorClick(row),
      onDragEnd: (...dragged) => backend.send({ dragged }),
      onHandleDrag: (indicesByControl) => {
        for (const [name, index] of Object.entries(indicesByControl))
          this.controls[name].selectIndex?.(index);
      },
      onCancel: () => this.setPendingActor(undefined),
    });
    this.hint = createElement("div", { class: "hint" });
    this.caption = createElement("div", { class: "caption", role: "status" });
    this.notice = createElement("div", { class: "notice", role: "status" });
    this.code = createElement("code", { tabindex: "0", "aria-label": "The code that gives this result" });
    this.codeRow = createElement("div", { class: "code" }, this.code, this.createCopyButton());
    const controlRow = createElement(
      "div",
      { class: "controls" },
      ...this.createToolMenu(),
      ...Object.values(this.controls).map(({ node }) => node),
    );
    // One button serves all the editing controls, so that it always reverts the last edit.
    this.undoButton = createButton("Undo", () => backend.send({ undo: true }));
    if (this.tools.length) this.controls[this.tools[0].name].node.prepend(this.undoButton);
    if (state.button) controlRow.append(this.createRunButton(state.button));
    if (state.is_zoomable) controlRow.append(...this.createSearchAndZoomControls());
    // The last two classes stop MathJax from parsing a name with dollar signs as a formula.
    const rootAttributes = {
      class: "netlab-explorer tex2jax_ignore mathjax_ignore",
      role: "group",
      "aria-label": state.title,
    };
    this.root = createElement(
      "div",
      rootAttributes,
      controlRow,
      this.hint,
      this.sceneView.root,
      this.caption,
      this.notice,
      this.codeRow,
    );
    this.sceneView.svg.setAttribute("aria-description", KEYBOARD_HELP);
    isolateKeyEvents(this.root);
    this.renderState(state);
  }

  /** @param {string} name */
  createChannel(name) {
    return {
      setValue: (/** @type {any} */ value) => this.backend.send({ set: { [name]: value } }),
      sendAction: (/** @type {any} */ action, /** @type {ArrayBuffer | undefined} */ content) =>
        this.backend.send({ name, action }, content),
      isBusy: () => this.backend.isBusy(),
    };
  }

  /** @param {State} state */
  renderState(state) {
    this.state = state;
    // While changes are pending, the controls' values are newer than `state`.
    if (!this.backend.isBusy())
      for (const [name, control] of Object.entries(this.controls)) control.update(state.controls[name]);
    this.undoButton.ariaDisabled = String(!state.can_undo);
    this.sceneView.showScene(state.scene, state.title);
    this.caption.textContent = state.caption;
    this.code.textContent = state.code;
    this.codeRow.hidden = !state.code;
    this.root.classList.toggle("failed", state.failed);
    this.root.style.maxWidth = this.sceneView.root.style.maxWidth;
    this.showNotice(state.note ?? "");
    this.updateHint();
  }

  /** @param {string} text */
  showNotice(text) {
    this.notice.textContent = text;
  }

  updateHint() {
    const tool = this.tools[this.toolIndex];
    const { pendingActor } = this.sceneView;
    const { scene, controls } = this.state;
    const hints = [];
    if (pendingActor !== undefined)
      hints.push(`Now click the other end of the tie from ${scene.names[pendingActor]}. Escape cancels.`);
    else if (tool?.pair) {
      const cellHint = scene.layers.some((layer) => layer.actor_axes?.[1]) ? ", or a cell," : "";
      hints.push(`Click two actors${cellHint} to ${tool.text}.`);
    } else if (tool) hints.push(`Click to ${tool.text}.`);
    else if (this.actorPickers.length)
      hints.push(`Click an actor to set “${controls[this.actorPickers[this.pickerIndex]].label}”.`);
    if (pendingActor === undefined && scene.layers.some((layer) => layer.layout_id))
      hints.push("Point at an actor, or drag it.");
    if (scene.layers.some((layer) => layer.slider_bindings)) hints.push("Drag the orange dot.");
    this.hint.textContent = hints.join(" ");
  }

  /** @param {number} actor */
  handleActorClick(actor) {
    const tool = this.tools[this.toolIndex];
    const { pendingActor } = this.sceneView;
    if (tool?.pair && pendingActor === undefined) return this.setPendingActor(actor);
    if (tool) return this.sendEdit(pendingActor === undefined ? [actor] : [pendingActor, actor]);
    const name = this.actorPickers[this.pickerIndex];
    const { actors, value } = this.state.controls[name] ?? {};
    if (!actors?.includes(actor)) return;
    // A second click on the selected actor deselects it, if the menu's first option is "no actor".
    const index = actors[value] === actor && actors[0] < 0 ? 0 : actors.indexOf(actor);
    this.pickerIndex = (this.pickerIndex + 1) % this.actorPickers.length;
    this.controls[name].selectIndex?.(index);
    this.updateHint();
  }

  /** @param {number[]} actors */
  sendEdit(actors) {
    const { name, index } = this.tools[this.toolIndex];
    this.setPendingActor(undefined);
    if (actors[0] !== actors[1]) this.backend.send({ name, action: { tool: index, actors } });
  }

  /** @param {number | undefined} actor */
  setPendingActor(actor) {
    this.sceneView.setPendingActor(actor);
    this.updateHint();
  }

  createToolMenu() {
    if (this.tools.length < 2) return [];
    const setValue = (/** @type {number} */ index) => {
      this.toolIndex = index;
      this.setPendingActor(undefined);
    };
    return [
      createMenu({ label: "A click will", options: this.tools.map((tool) => tool.text) }, { setValue }).node,
    ];
  }

  /** @param {string} text */
  createRunButton(text) {
    const node = createButton(text, () => {
      this.caption.textContent = "Working… The notebook's stop button ends it.";
      this.backend.send({ run: true });
    });
    node.className = "run";
    return node;
  }

  createCopyButton() {
    const node = createButton(
      "Copy",
      async () => {
        getSelection()?.selectAllChildren(this.code);
        // An insecure context has no Clipboard API, so the text is then only selected.
        await navigator.clipboard?.writeText(this.state.code);
        node.textContent = navigator.clipboard ? "Copied" : "Press Ctrl+C";
        setTimeout(() => node.replaceChildren("Copy"), COPY_FEEDBACK_MS);
      },
      "Copy the code",
    );
    return node;
  }

  /** Create the actor search box and the zoom buttons. */
  createSearchAndZoomControls() {
    this.sceneView.isZoomEnabled = true;
    const searchInput = createElement("input", { type: "search", role: "searchbox", size: "12" });
    searchInput.addEventListener("input", () => {
      const names = this.state.scene.names.map((name) => name.toLowerCase());
      const query = searchInput.value.trim().toLowerCase();
      const exactMatch = names.indexOf(query);
      const actor = exactMatch >= 0 ? exactMatch : names.findIndex((name) => name.includes(query));
      this.showNotice(query && actor < 0 ? `Nobody is called “${searchInput.value}”.` : "");
      if (query && actor >= 0) this.sceneView.revealActor(actor);
      else this.sceneView.highlightActor(undefined);
    });
    const zoomButtons = [
      createButton("+", () => this.sceneView.zoomBy(ZOOM_STEP), "Zoom in"),
      createButton("−", () => this.sceneView.zoomBy(1 / ZOOM_STEP), "Zoom out"),
      createButton("All", () => this.sceneView.zoomBy(0), "Show all"),
    ];
    return [
      createElement("label", { class: "control" }, "Find", searchInput),
      createElement("span", { class: "control" }, ...zoomButtons),
    ];
  }
}
