// Tab lists: one stop in the tab order, and arrow keys to move within it.

import { byId } from "./dom.js";
import { recall, remember } from "./memory.js";

/**
 * Shows the tab that was shown before a reload, or else the one with the id `first`, or the first.
 * Returns a function that shows the tab with a given id.
 */
export function setUpTabs(list, onShow = () => {}, first = null) {
  const tabs = [...list.querySelectorAll("[role=tab]:not([hidden])")];

  function show(chosen) {
    for (const tab of tabs) {
      tab.ariaSelected = String(tab === chosen);
      tab.tabIndex = tab === chosen ? 0 : -1;
      byId(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
    }
    remember(list.id, chosen.id);
    onShow(chosen.id);
  }

  tabs.forEach((tab, position) => {
    tab.addEventListener("click", () => show(tab));
    tab.addEventListener("keydown", (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (!step) return;
      const next = tabs.at((position + step) % tabs.length);
      next.focus();
      show(next);
    });
  });
  const named = (id) => tabs.find((tab) => tab.id === id);
  show(named(recall(list.id)) ?? named(first) ?? tabs[0]);
  return (id) => show(byId(id));
}
