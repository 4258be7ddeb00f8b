// The turns so far. The server keeps none, so each request carries those before it.

import { byId, element, fill, press, reveal } from "./dom.js";
import { phrase } from "./language.js";
import { slicer } from "./text.js";

const SENT_TURNS = 10;
const SENT_CHARACTERS = 500; // Of an answer.
const list = byId("turns");
let turns = [];
let current = 0;
let onShow = null;

/** `show` gets the turn to show, `{question, scope, reply}`, or nothing if there is none. */
export const setUp = (show) => (onShow = show);
export const length = () => turns.length;
export const position = () => current;
export const shown = () => turns[current];

const answerOf = ({ reply }) => (reply.abstains ? null : reply.answers[0].display_text);

/** What was asked of the examples, say, is no context for a question to the index. */
export function historyBefore(end, origin) {
  const earlier = turns.slice(0, end).filter((turn) => turn.scope.origin === origin);
  return earlier.slice(-SENT_TURNS).map((turn) => {
    const answer = answerOf(turn);
    return { question: turn.question, answer: answer && slicer(answer)(0, SENT_CHARACTERS) };
  });
}

export function put(place, turn) {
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
