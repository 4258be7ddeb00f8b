// Lets people mark a logged answer right or wrong, for the admin to see.

import { fill } from "./dom.js";
import { phrase } from "./language.js";
import { post } from "./server.js";
import { problemNote } from "./status.js";

let shown = null;

export function showFeedback(panel, turn, problem = null) {
  shown = turn;
  const { log_id: id, abstains } = turn.reply;
  if (!id || abstains) return fill(panel, id && phrase("passedOn"));

  async function mark(right) {
    let failure = null;
    await post("api/feedback", { log_id: id, right }).then(
      () => (turn.mark = right),
      (error) => (failure = error),
    );
    if (shown !== turn) return;
    showFeedback(panel, turn, failure);
    panel.querySelectorAll("button")[right ? 0 : 1].focus();
  }
  const button = (key, right) =>
    phrase(key, {}, "button", {
      "aria-pressed": String(turn.mark === right),
      onclick: () => mark(right),
    });
  fill(
    panel,
    phrase(turn.mark === undefined ? "isItRight" : "thanks"),
    button("right", true),
    button("wrong", false),
    problem && problemNote(problem),
  );
}
