// Which view is beside the pad. The address's fragment keeps it, so that Back and a reload work.

import { $ } from "./dom.js";

const tabs = [...document.querySelectorAll('[role="tab"]')];
const names = tabs.map((tab) => tab.getAttribute("aria-controls"));
const followers = [];

export const isShown = (name) => document.body.dataset.view === name;
export const onViewChange = (follower) => followers.push(follower);

export function showView(name) {
  location.hash = name;
  followAddress();
}

export function followAddress() {
  const shown = names.includes(location.hash.slice(1)) ? location.hash.slice(1) : names[0];
  if (isShown(shown)) return;
  document.body.dataset.view = shown;
  names.forEach((name, index) => {
    $(name).hidden = name !== shown;
    tabs[index].ariaSelected = name === shown;
    tabs[index].tabIndex = name === shown ? 0 : -1;
  });
  for (const follower of followers) follower();
}

tabs.forEach((tab, index) => {
  tab.onclick = () => showView(names[index]);
  tab.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step || event.altKey) return;
    const next = (index + step + tabs.length) % tabs.length;
    showView(names[next]);
    tabs[next].focus();
  };
});
addEventListener("hashchange", followAddress);
