// The upload explorer's controls. netlab/explore/file_upload/controls.py defines the settings of each.
import { createElement } from "./marks.js";

/** @import { Control, ControlChannel, Settings } from "./control_types.js" */

const COLUMN_ROLES = ["sender", "receiver", "value", "within"];
/** @type {Record<string, string>} */
const ROLE_TOOLTIPS = {
  sender: "The person who answers",
  receiver: "The people named, or one person of a grid. Hold Shift to select a range of columns",
  value: "The strength of a tie",
  within: "The class, village or ego, if the file holds several separate networks",
};
const MIN_RANGE_HINT_COLUMNS = 6;
const RANGE_HINT = "For a range of receiver columns, press the first, then hold Shift and press the last.";

/** @param {string} text @param {string} label @param {boolean | undefined} isPressed @param {(event: MouseEvent) => void} onClick */
function createToggleButton(text, label, isPressed, onClick) {
  const node = createElement("button", { type: "button", "aria-label": label }, text);
  if (isPressed !== undefined) node.ariaPressed = String(isPressed);
  node.addEventListener("click", onClick);
  return node;
}

/** Restore the focus afterwards, so that key presses do not go to the notebook. @param {HTMLElement} node @param {Node[]} children */
function replaceChildrenKeepingFocus(node, children) {
  const focusedLabel = node.contains(document.activeElement) && document.activeElement?.ariaLabel;
  const scrollLeft = node.scrollLeft;
  node.replaceChildren(...children);
  node.scrollLeft = scrollLeft;
  if (!focusedLabel) return;
  const items = /** @type {HTMLElement[]} */ ([...node.querySelectorAll("button, input")]);
  // After an answered question, the focus goes to the next question, or else to the first control.
  const target = items.find((item) => item.ariaLabel === focusedLabel) ?? items[0];
  (target ?? node.closest(".controls")?.querySelector("button"))?.focus({ preventScroll: true });
}

/**
 * Create a preview of a file's first rows, with buttons that assign each column's role.
 * @param {Settings} initialSettings @param {ControlChannel} channel @returns {Control}
 */
export function createTablePreview({ label }, channel) {
  const node = createElement("div", {
    class: "table-preview",
    role: "region",
    "aria-label": label,
    tabindex: "0",
  });
  /** @param {string} tag @param {(Node | string)[]} cells @param {string[]} roles */
  const createRow = (tag, cells, roles) =>
    createElement(
      "tr",
      {},
      ...cells.map((cell, index) => createElement(tag, { class: roles[index] ?? "" }, cell)),
    );
  return {
    node,
    update({ title, headings, rows, roles }) {
      const roleSelectors = roles.map((/** @type {string} */ currentRole, /** @type {number} */ column) => {
        const name = headings[column] || `column ${column}`;
        const buttons = COLUMN_ROLES.map((role) => {
          const button = createToggleButton(role, `${name}: ${role}`, role === currentRole, (event) =>
            channel.sendAction({ column, role, extend: event.shiftKey }),
          );
          button.title = ROLE_TOOLTIPS[role];
          return button;
        });
        return createElement("span", { class: "roles" }, ...buttons);
      });
      const head = createElement(
        "thead",
        {},
        createRow("td", roleSelectors, []),
        createRow("th", headings, roles),
      );
      const body = createElement(
        "tbody",
        {},
        ...rows.map((/** @type {string[]} */ cells) => createRow("td", cells, roles)),
      );
      const hint = createElement(
        "span",
        { class: "hint" },
        roles.length >= MIN_RANGE_HINT_COLUMNS ? RANGE_HINT : "",
      );
      const caption = createElement("caption", {}, createElement("span", {}, title, " ", hint));
      replaceChildrenKeepingFocus(node, [createElement("table", {}, caption, head, body)]);
    },
  };
}

/**
 * Create a number field for each textual answer in the file.
 * @param {Settings} initialSettings @param {ControlChannel} channel @returns {Control}
 */
export function createAnswerValueFields({ label }, channel) {
  const node = createElement("div", { class: "answer-values", role: "group", "aria-label": label });
  let renderedAnswers = "";
  /** @param {string} answer */
  const createField = (answer) => {
    const input = createElement("input", { type: "number", step: "any", "aria-label": `Value of ${answer}` });
    input.addEventListener("change", () =>
      channel.sendAction({ answer, number: input.value === "" ? null : input.valueAsNumber }),
    );
    return createElement("label", {}, answer, input);
  };
  return {
    node,
    update({ answers, value }) {
      // Replacing the fields at every reply would discard what is being typed in the next one.
      if (renderedAnswers !== JSON.stringify(answers)) {
        renderedAnswers = JSON.stringify(answers);
        replaceChildrenKeepingFocus(node, [createElement("span", {}, label), ...answers.map(createField)]);
      }
      node.hidden = !answers.length;
      for (const [index, input] of node.querySelectorAll("input").entries())
        if (document.activeElement !== input) input.value = value[index] ?? "";
    },
  };
}

/**
 * Create a button group whose options depend on the uploaded file.
 * @param {Settings} _initialSettings @param {ControlChannel} channel @returns {Control}
 */
export function createSuggestionButtons(_initialSettings, channel) {
  const node = createElement("div", { class: "suggestions" });
  return {
    node,
    update({ label, options, value }) {
      const buttons = options.map((/** @type {string} */ text, /** @type {number} */ index) =>
        createToggleButton(text, text, value === null ? undefined : index === value, () =>
          channel.sendAction(index),
        ),
      );
      node.hidden = !options.length;
      node.classList.toggle("requires-choice", value === null);
      replaceChildrenKeepingFocus(node, [createElement("span", {}, label), ...buttons]);
    },
  };
}
