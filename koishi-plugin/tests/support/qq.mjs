// A stand-in for a QQ client: OneBot 11 over a WebSocket on loopback, in the shapes that NapCat sends.
import { once } from "node:events";
import { createServer } from "node:http";
import { require, until } from "./app.mjs";

export const BOT = "10000";

export const text = (text) => ({ type: "text", data: { text } });
export const atBot = { type: "at", data: { qq: BOT } };
export const quote = (id) => ({ type: "reply", data: { id: String(id) } });

export async function startQq(t) {
  const files = new Map();
  const messages = new Map();
  const staged = new Map();
  /** What the bot has sent and no test has taken yet: `{ to, text }`, `{ to, image }` or `{ to, name, file }`. */
  const sent = [];
  const downloads = [];
  let socket;

  const server = createServer((request, response) => {
    const id = request.url.slice(1);
    downloads.push(id);
    response.writeHead(files.has(id) ? 200 : 404).end(files.get(id));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${server.address().port}`;
  t.after(() => {
    socket?.terminate();
    server.close();
  });

  function deliver({ group_id, user_id, message }) {
    for (const { type, data } of message) {
      const to = String(group_id ?? user_id);
      if (type === "text") sent.push({ to, text: data.text });
      if (type === "image") sent.push({ to, image: Buffer.from(data.file.replace("base64://", ""), "base64") });
    }
    return { message_id: 900_000 + sent.length };
  }
  const upload = ({ group_id, user_id, file, name }) =>
    void sent.push({ to: String(group_id ?? user_id), name, file: staged.get(file) });
  const addressOf = ({ file_id }) => ({ url: `http://${host}/${file_id}` });

  const actions = {
    get_login_info: () => ({ user_id: Number(BOT), nickname: "bot" }),
    get_group_info: ({ group_id }) => ({ group_id, group_name: `测试群${group_id}` }),
    get_msg: ({ message_id }) => messages.get(Number(message_id)),
    get_group_file_url: (params) => params.group_id && addressOf(params),
    get_private_file_url: (params) => params.user_id && addressOf(params),
    send_group_msg: deliver,
    send_private_msg: deliver,
    download_file({ url }) {
      staged.set(`staged-${staged.size}`, Buffer.from(url.split(",")[1], "base64"));
      return { file: `staged-${staged.size - 1}` };
    },
    upload_group_file: upload,
    upload_private_file: upload,
  };

  new (require("ws").WebSocketServer)({ server }).on("connection", (connected) => {
    socket = connected;
    socket.on("message", (frame) => {
      const { action, params, echo } = JSON.parse(frame);
      const known = Object.hasOwn(actions, action);
      const data = known ? actions[action](params) : null;
      socket.send(JSON.stringify({ status: known ? "ok" : "failed", retcode: known ? 0 : 1404, data, echo }));
    });
  });

  return {
    endpoint: `ws://${host}`,
    downloads,

    /** A file as QQ announces it: with an id, and no address. */
    file(name, bytes) {
      const file_id = `file-${files.size}`;
      files.set(file_id, bytes);
      return { type: "file", data: { file: name, file_id, file_size: String(bytes.length) } };
    },

    image(bytes, sub_type = 0) {
      const id = `image-${files.size}`;
      files.set(id, bytes);
      return { type: "image", data: { file: `${"AB".repeat(16)}.png`, sub_type, url: `http://${host}/${id}` } };
    },

    /** Without a `group` it is a private message. Gives its id. */
    send({ user, group, nickname = `用户${user}` }, ...message) {
      const event = {
        post_type: "message",
        message_type: group ? "group" : "private",
        sub_type: group ? "normal" : "friend",
        message_id: messages.size + 1,
        self_id: Number(BOT),
        user_id: Number(user),
        group_id: group && Number(group),
        time: Math.floor(Date.now() / 1000),
        sender: { user_id: Number(user), nickname },
        message,
      };
      messages.set(event.message_id, event);
      socket.send(JSON.stringify(event));
      return event.message_id;
    },

    /** The next thing that the bot sends to a group or a user. */
    async next(to) {
      await until(() => sent.some((each) => each.to === to));
      return sent.splice(
        sent.findIndex((each) => each.to === to),
        1,
      )[0];
    },
  };
}
