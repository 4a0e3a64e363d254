// The line to the studio: what the board holds, by topic, and the ways to ask for a change.

import { ask, toast } from "./dialogs.js";

const RETRY_MS = 500;
const SILENCE_MS = 3000;
const STOPPED = "The studio has stopped. Run memlnaut studio again, and this page will find it.";

export const board = {};
const watchers = new Map();
const replies = new Map();
let socket;
let lastId = 0;
let heardAt = 0;

export const socketAddress = (name) => new URL(name, location.href).href.replace(/^http/, "ws");

// For topics, or for the events "warning", "recognised", "midi", "silent", "tile" and "open".
export function watch(names, watcher) {
  for (const name of names.split(" ")) watchers.set(name, [...(watchers.get(name) ?? []), watcher]);
}

function announce(name, value) {
  for (const watcher of watchers.get(name) ?? []) watcher(value);
}

// For what is done at once. While the board is away it is dropped.
export function act(name, ...given) {
  if (isOpen() && board.link?.state !== "lost" && !board.link?.halts) {
    socket.send(JSON.stringify({ do: name, arguments: given }));
  }
}

// Puts any question to the player. Gives the reply, or null if it was refused or called off.
export async function request(name, ...given) {
  const agreed = [];
  for (;;) {
    const reply = await new Promise((resolve) => {
      if (!isOpen()) return resolve({ error: STOPPED });
      replies.set(++lastId, resolve);
      socket.send(JSON.stringify({ do: name, arguments: given, id: lastId, agreed }));
    });
    if (reply.error) toast(reply.error, true);
    if (reply.error || (reply.question && !(await ask(reply.question)))) return null;
    if (!reply.question) {
      for (const line of reply.lines) if (line.text) toast(line.text, line.tone !== "plain");
      return reply;
    }
    agreed.push(reply.question);
  }
}

// Gives the key by which requests name those files, or null if they were refused.
export async function upload(files) {
  const body = new FormData();
  for (const file of files) body.append("file", file);
  try {
    const response = await fetch("upload", { method: "POST", body });
    const text = await response.text();
    if (response.ok) return text;
    toast(text, true);
  } catch {
    toast(isOpen() ? "That cannot be sent. Is it a folder, or over 16 MB?" : STOPPED, true);
  }
  return null;
}

const isOpen = () => socket?.readyState === WebSocket.OPEN;

function receive(message) {
  const { topics, events } = JSON.parse(message.data);
  heardAt = performance.now();
  Object.assign(board, topics);
  // The song comes first, as it has the sizes of the rest.
  const names = Object.keys(topics).map((topic) => topic.split(" ")[0]);
  for (const name of new Set([...names.filter((each) => each === "song"), ...names]))
    announce(name, board[name]);
  for (const event of events) {
    if ("reply" in event) {
      replies.get(event.reply)?.(event);
      replies.delete(event.reply);
    } else {
      announce(...Object.entries(event)[0]);
    }
  }
}

function lose() {
  socket.onclose = socket.onmessage = null;
  socket.close();
  socket = null;
  for (const resolve of replies.values()) resolve({ error: STOPPED });
  replies.clear();
  board.link = { state: "lost", reason: STOPPED };
  announce("link", board.link);
  setTimeout(connect, RETRY_MS);
}

// A browser waits ever longer after a socket that fails, but not after a fetch.
export async function connect() {
  if (
    !(await fetch("icon.svg").then(
      (response) => response.ok,
      () => false,
    ))
  ) {
    setTimeout(connect, RETRY_MS);
    return;
  }
  heardAt = performance.now();
  socket = new WebSocket(socketAddress("socket"));
  socket.onmessage = receive;
  socket.onclose = lose;
  socket.onopen = () => {
    for (const topic of ["training", "notices", "panel"]) announce(topic, (board[topic] = null));
    announce("open");
  };
}

// A tab that has been asleep has not heard, which is no sign of a studio that hangs.
let checkedAt = 0;
setInterval(() => {
  const now = performance.now();
  if (now - checkedAt > 2 * RETRY_MS) heardAt = now;
  checkedAt = now;
  if (socket && now - heardAt > SILENCE_MS) lose();
}, RETRY_MS);

watch("warning", (text) => toast(text, true));
