// An explorer in a notebook, whose scenes come from the kernel.
import { ExplorerView } from "./explorer_view.js";

/** @import { Message } from "./explorer_view.js" */

const REPLY_TIMEOUT_MS = 4000;
const TIMEOUT_NOTICE = "Waiting for Python. If it is not busy with another cell, run this cell again.";

/** @param {{model: any, el: HTMLElement, host: any}} context */
async function render({ model, el, host }) {
  // After a slow load, `model` receives no messages. See `View` in netlab/explore/widget.py.
  const channel = await host.getModel(model.get("channel"));
  const viewId = Math.random();
  /** @type {{message: Message, content?: ArrayBuffer}[]} */
  const queue = [];
  let messageCount = 0;
  let pendingMessageId = "";
  let timer = 0;

  // At most one message is in flight, so that a dragged slider cannot flood the kernel.
  const sendNextMessage = () => {
    const next = pendingMessageId ? undefined : queue.shift();
    if (!next) return;
    pendingMessageId = `${viewId} ${messageCount++}`;
    channel.send(
      { ...next.message, message_id: pendingMessageId },
      undefined,
      next.content ? [next.content] : [],
    );
    if (!next.message.run)
      timer = setTimeout(() => explorerView.showNotice(TIMEOUT_NOTICE), REPLY_TIMEOUT_MS);
  };
  /** @param {Message} message @param {ArrayBuffer} [content] */
  const enqueueMessage = (message, content) => {
    const lastMessage = queue.at(-1)?.message;
    if (lastMessage?.set && message.set) Object.assign(lastMessage.set, message.set);
    else queue.push({ message, content });
    sendNextMessage();
  };
  /** @param {Message} reply */
  const handleReply = (reply) => {
    if (reply.message_id === pendingMessageId || "progress" in reply) clearTimeout(timer);
    if ("progress" in reply) return explorerView.showNotice(reply.progress);
    if (reply.message_id === pendingMessageId) pendingMessageId = "";
    sendNextMessage();
    explorerView.renderState(JSON.parse(reply.state));
  };

  const explorerView = new ExplorerView(JSON.parse(model.get("initial_state")), {
    send: enqueueMessage,
    isBusy: () => Boolean(pendingMessageId),
  });
  el.append(explorerView.root);
  channel.on("msg:custom", handleReply);
  channel.send({ request_state: true }); // The initial state may be stale by the time this view is created.
  return () => {
    clearTimeout(timer);
    channel.off("msg:custom", handleReply);
  };
}

export default { render };
