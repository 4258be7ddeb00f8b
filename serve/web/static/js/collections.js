// Which of the server's collections the page is on.

import { byId, element, fill } from "./dom.js";
import { recall, remember } from "./memory.js";

const picker = byId("collection");
let collections = [];

/** It opens on the one that `?collection=` names, unless another was chosen before a reload. */
export function setUpCollections(open) {
  collections = open;
  fill(
    picker,
    open.map(({ name, title }) => element("option", { value: name }, title ?? name)),
  );
  const linked = new URLSearchParams(location.search).get("collection");
  const key = `collection.${linked ?? ""}`;
  const wanted = [recall(key), linked].find((name) => open.some((one) => one.name === name));
  if (wanted) picker.value = wanted;
  picker.hidden = open.length < 2;
  onCollectionChange(() => {
    remember(key, picker.value);
    showTitle();
  });
  showTitle();
}

export const chosenCollection = () => collections[picker.selectedIndex];
export const onCollectionChange = (listener) => picker.addEventListener("change", listener);

function showTitle() {
  document.title = byId("site-title").textContent = chosenCollection()?.title ?? "DuReader";
}
