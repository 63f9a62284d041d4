// A JupyterLab and Notebook 7 extension, so that typed text does not trigger command-mode shortcuts.
(() => {
  const ANSWER_PLACEHOLDER = "*Double-click here and write your answer.*";

  // A double click shows a Markdown cell's source but stays in command mode, where typing an
  // answer would insert, convert and cut cells.
  /** @param {any} app The JupyterFrontEnd. */
  function enableEditOnDoubleClick(app) {
    let isOnMarkdown = false;
    // This runs in the capture phase, because the notebook's handler removes the rendered Markdown.
    const recordTarget = (/** @type {Event} */ { target }) => {
      isOnMarkdown =
        target instanceof Element && !!target.closest(".jp-Notebook .jp-MarkdownCell .jp-RenderedMarkdown");
    };
    const enterEditMode = () => {
      const notebook = app.shell.currentWidget?.content;
      const cell = notebook?.activeCell;
      if (!isOnMarkdown || cell?.rendered !== false) return;
      // The editor is attached in the next animation frame, and cannot be focused earlier.
      requestAnimationFrame(() => {
        notebook.mode = "edit";
        const text = cell.model.sharedModel.getSource();
        if (text.trim() !== ANSWER_PLACEHOLDER) return;
        const [start, end] = [0, text.length].map((offset) => cell.editor.getPositionAt(offset));
        cell.editor.setSelection({ start, end });
      });
    };
    document.addEventListener("dblclick", recordTarget, true);
    document.addEventListener("dblclick", enterEditMode);
  }

  // A double click would show the cell's source, and so every hint in it. Enter still edits the cell.
  /** @param {MouseEvent} event */
  function keepHintCellRendered(event) {
    const cell = event.target instanceof Element ? event.target.closest(".jp-MarkdownCell") : null;
    if (cell?.querySelector(".jp-RenderedMarkdown details")) event.stopPropagation();
  }

  // The second click of a double click would close the hint that the first one opened.
  /** @param {MouseEvent} event */
  function ignoreRepeatedHintClick(event) {
    const isOnSummary = event.target instanceof Element && event.target.closest(".jp-MarkdownCell summary");
    if (isOnSummary && event.detail > 1) event.preventDefault();
  }

  // Notebook 7 handles its shortcuts before an explorer receives the event, unless the focused element
  // has data-lm-suppress-shortcuts. The shortcuts that save and run the cell are not suppressed.
  /** @param {KeyboardEvent} event */
  function suppressShortcutsInExplorers(event) {
    if (!(event.target instanceof Element && event.target.closest(".netlab-explorer, .netlab-figure")))
      return;
    const isCommand = event.ctrlKey || event.metaKey || (event.shiftKey && event.key === "Enter");
    const isEditingKey = event.target instanceof HTMLInputElement && "acvxz".includes(event.key);
    event.target.toggleAttribute("data-lm-suppress-shortcuts", !isCommand || isEditingKey);
  }

  /** @param {any} app */
  function activate(app) {
    enableEditOnDoubleClick(app);
    window.addEventListener("dblclick", keepHintCellRendered, true);
    window.addEventListener("click", ignoreRepeatedHintClick, true);
    window.addEventListener("keydown", suppressShortcutsInExplorers, true);
  }

  // Jupyter loads an extension as a federated module. This one shares no code, so needs no build.
  const plugin = { id: "netlab-course:typing", autoStart: true, activate };
  const globalScope = /** @type {any} */ (window);
  globalScope._JUPYTERLAB ??= {};
  globalScope._JUPYTERLAB["netlab-course"] = {
    init() {},
    get: async () => () => ({ __esModule: true, default: plugin }),
  };
})();
