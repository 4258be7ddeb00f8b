// The turns so far. The server keeps none, so each request carries those before it.

import { byId, element, fill, press, reveal } from "./dom.js";
import { phrase } from "./language.js";
import { isSamePlace } from "./library.js";
import { slicer } from "./text.js";

const SENT_TURNS = 10;
const SENT_CHARACTERS = 500; // Of an answer.
const list = byId("turns");
let turns = [];
let current = 0;
let onShow = null;

/**
 * `show` gets the turn to show, or nothing if there is none. A turn is `{question, scope, reply}`,
 * with the place of the turn that it follows as `after`.
 */
export const setUp = (show) => (onShow = show);
export const position = () => (turns.length ? current : null);
export const shown = () => turns[current];

const answerOf = ({ reply }) =>
  reply.computed?.text ?? (reply.parts.map((one) => one.display_text).join("\n") || null);

/** The turn at `place` and those that it follows. Those put to other documents are no context. */
export function historyUpTo(place, scope) {
  const history = [];
  for (let turn = turns[place]; turn && history.length < SENT_TURNS; turn = turns[turn.after]) {
    const answer = answerOf(turn);
    if (!isSamePlace(turn.scope, scope)) continue;
    history.unshift({ question: turn.question, answer: answer && slicer(answer)(0, SENT_CHARACTERS) });
  }
  return history;
}

/** Puts a turn in the place of an earlier one, or else at the end. */
export function put(turn, place = turns.length) {
  turns[place] = turn;
  listTurns(place);
}

export function clear() {
  turns = [];
  listTurns(0);
}

function listTurns(place) {
  byId("conversation").hidden = !turns.length;
  list.hidden = turns.length < 2; // The answer's card names its own question.
  fill(list, turns.map(row));
  choose(place);
  if (!list.hidden) reveal(list, list.children[place]);
}

function choose(place) {
  current = place;
  press(list.querySelectorAll("button"), place);
  onShow(shown());
}

function row(turn, place) {
  const answer = answerOf(turn);
  return element(
    "li",
    {},
    element(
      "button",
      { onclick: () => choose(place) },
      element("span", { lang: "zh-CN" }, turn.question),
      answer ? element("span", { lang: "zh-CN" }, answer) : phrase("unanswered"),
    ),
  );
}
