// Tab lists: one stop in the tab order, and arrow keys to move within it.

import { byId } from "./dom.js";

/** Shows the first tab of `list`. Returns a function that shows the tab with a given id. */
export function setUpTabs(list, onShow = () => {}) {
  const tabs = [...list.querySelectorAll("[role=tab]:not([hidden])")];

  function show(chosen) {
    for (const tab of tabs) {
      tab.ariaSelected = String(tab === chosen);
      tab.tabIndex = tab === chosen ? 0 : -1;
      byId(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
    }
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
  show(tabs[0]);
  return (id) => show(byId(id));
}
