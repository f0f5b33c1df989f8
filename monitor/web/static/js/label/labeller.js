// The labeller's part in one issue: its answers, a person's checks of them, and what to do next.

import { link } from "../address.js";
import { get, post } from "../api.js";
import { ask, writeButton } from "../controls.js";
import { fill, h } from "../dom.js";
import { plural, whole } from "../format.js";
import { failure, tell } from "../page.js";
import { isBusy } from "../panels/training.js";

const BUSY_MS = 1500;
const IDLE_MS = 4000;
const MORE_CARDS = 100;
const MOST_CARDS = 2000;

const checkLink = (issue) => link("label", { issue: issue.id, check: 1 });

/** Hidden while there is no labeller and no model label. `allSaved` is as for `progressPanel`. */
export function labellerPanel(issue, { checking, allSaved }) {
  const element = h("aside.card.stack", { "aria-label": "Labeller", hidden: true });
  let shown, timer;
  let latest = 0;

  async function load() {
    const turn = ++latest;
    clearTimeout(timer);
    let pause = IDLE_MS;
    try {
      const [status, training] = await Promise.all([get("labeller", { issue: issue.id }), get("training")]);
      if (turn !== latest) return;
      const [own] = status.issues;
      element.hidden = !status.labeller && !own?.labellers.length && !own?.model_labels;
      if (element.hidden) return;
      // Redrawing what has not changed would take the focus off its buttons.
      const now = JSON.stringify([status, training.state]);
      if (shown !== now) fill(element, h("h2", "The labeller"), own ? content(status, own, training) : h("p", "Describe this issue, and the labeller can answer its cards."));
      shown = now;
      // It may be about to start on a new issue, unasked.
      if (own?.state === "answering" || isBusy(training)) pause = BUSY_MS;
      else if (own?.state || own?.model_labels || !own) return;
    } catch (error) {
      if (element.hidden) return;
      shown = null;
      fill(element, h("h2", "The labeller"), failure(error));
    }
    timer = setTimeout(load, pause);
  }

  const then = (work) => () => work().then(load);
  const answerCards = (cards) => then(() => post("labeller/cards", { issue: issue.id, cards }));
  const train = then(() => allSaved().then(() => post("training", {})));
  const withdraw = () => ask("Withdraw the model labels",
    h("p", "This withdraws all of the labeller’s answers for this issue, and stops it. Your own answers stay. The figures change at the next training."),
    "Withdraw",
    then(async () => tell(`Withdrew ${plural((await post("labeller/withdraw", { issue: issue.id })).withdrawn, "model label")}.`)));

  function content(status, own, training) {
    const answering = Boolean(status.labeller) && own.state === "answering";
    const answered = own.yes + own.no + own.unsure;
    const canAsk = status.labeller && issue.description && !answering && !checking;
    const more = Math.min(own.cards + MORE_CARDS, MOST_CARDS);
    const spent = status.requests_today >= status.daily_budget;
    return [
      answering && h("div.stack.tight",
        h("p", `${status.labeller} is answering cards: ${whole(own.cards)} of ${whole(own.cards_wanted)}. A model is trained when it is done.`),
        h("progress", { "aria-label": "Cards answered", value: own.cards, max: own.cards_wanted })),
      answered > 0 && h("div.stack.tight",
        h("p.name", `Model-labelled by ${own.labellers.join(" and ")}: ${whole(own.yes)} yes, ${whole(own.no)} no, ${whole(own.unsure)} unsure.`),
        h("p", own.checked ? `${whole(own.checked)} checked, of which ${whole(own.overruled)} overruled.` : "None is checked.")),
      !answering && h(own.model_labels === "unchecked" ? "p.notice.warn" : "p", own.model_labels === "unchecked" && "The figures rest on unchecked model labels. ", own.advice),
      status.trouble && h("p.notice.up", `Its last request failed: ${status.trouble}.`, answering && " It will try again."),
      answering && spent && h("p.notice.warn", "Today’s budget is spent. It goes on tomorrow."),
      isBusy(training) && h("p.muted", "A model is being trained…"),
      training.state === "failed" && own.needs_training && h("p.notice.up", `Training failed: ${training.error}`),
      h("div.row",
        canAsk && !own.cards && writeButton("button.primary", "Let the labeller answer", answerCards()),
        !checking && !answering && answered > own.checked && h(own.left_to_check ? "a.button.primary" : "a.button", { href: checkLink(issue) }, "Check its answers"),
        own.needs_training && !answering && !isBusy(training) && writeButton(own.left_to_check ? "button" : "button.primary", "Train now", train),
        own.model_labels && h("a.button", { href: link("issue", { id: issue.id }) }, "See the trend"),
        canAsk && own.cards > 0 && more > own.cards && writeButton("button.quiet", `Ask for ${whole(more - own.cards)} more`, answerCards(more)),
        (answered > 0 || answering) && writeButton("button.quiet", answering ? "Stop and withdraw" : "Withdraw", withdraw)),
      status.labeller && h("p.muted.small",
        `${whole(status.requests_today)} of today’s ${whole(status.daily_budget)} requests are used.`,
        own.unanswered > 0 && ` It gave no answer for ${plural(own.unanswered, "case")}.`),
    ];
  }

  load();
  return { element, show: load };
}

/** For the issue's page. `restsOn` is an estimate's `model_labels`. */
export function modelLabelNotice(issue, restsOn) {
  if (restsOn === "checked") return h("p.muted.small", "These figures rest on model labels, and allow for the errors that checking them found.");
  return restsOn && h("p.notice.warn", "These figures rest on unchecked model labels, so they may be off by more than their intervals. ",
    h("a", { href: checkLink(issue) }, "Check the labeller’s answers"), " to correct them.");
}
