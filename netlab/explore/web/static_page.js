// Explorers and figures in the HTML book and the slides, whose scenes are embedded in the page.
import { ExplorerView, injectStylesheet, isolateKeyEvents } from "./explorer_view.js";
import { createElement } from "./marks.js";
import { SceneView } from "./scene_view.js";

/** @import { Message, State } from "./explorer_view.js" */

/** @param {string} base64 */
async function decompressJson(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/** @param {Message} stored */
function createStaticExplorer(stored) {
  const { controls, states, parts } = stored;
  /** @param {number} partIndex */
  const parsePart = (partIndex) => JSON.parse(parts[partIndex]);
  /** `states` is the row-major product of the control values: the last control varies fastest. @returns {State} */
  const getCurrentState = () => {
    const index = Object.values(controls).reduce(
      (sum, { options, value }) => sum * (options?.length ?? 2) + Number(value),
      0,
    );
    const { scene, enabled_count: enabledCounts, ...textFields } = states[index];
    for (const [name, control] of Object.entries(controls)) {
      if (control.options)
        Object.assign(control, {
          enabled_count: enabledCounts[name],
          value: Math.min(control.value, enabledCounts[name] - 1),
        });
    }
    const sceneParts = {
      names: parsePart(scene.names),
      tooltips: parsePart(scene.tooltips),
      layers: scene.layers.map(parsePart),
    };
    return { ...stored, ...textFields, scene: { ...scene, ...sceneParts } };
  };
  /** @param {Message} message */
  const sendMessage = (message) => {
    for (const [name, value] of Object.entries(message.set ?? {})) controls[name].value = value;
    if (message.set) explorerView.renderState(getCurrentState());
  };
  const explorerView = new ExplorerView(getCurrentState(), { send: sendMessage, isBusy: () => false });
  return explorerView.root;
}

/** @param {Message} stored */
function createStaticFigure({ scene, title }) {
  injectStylesheet();
  const sceneView = new SceneView({});
  const root = createElement("div", { class: "netlab-figure tex2jax_ignore mathjax_ignore" }, sceneView.root);
  sceneView.showScene(scene, title);
  isolateKeyEvents(root);
  return root;
}

for (const container of document.querySelectorAll(".netlab-interactive")) {
  const stored = await decompressJson(String(container.getAttribute("data-gzip")));
  container.removeAttribute("data-gzip");
  container.replaceChildren(stored.states ? createStaticExplorer(stored) : createStaticFigure(stored));
}
