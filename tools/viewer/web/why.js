// "Why 4,312?": the steps that made a number.

import { countWhile } from "../../client/src/replay.js";
import { byId, h, replace } from "./dom.js";
import { clock, figure } from "./numerals.js";
import { meansOf } from "./roster.js";
import { flagWords } from "./sentences.js";

function stepRow({ kind, text, amount, formula, inputs }, before) {
  const readings = inputs.map(({ name, value, parts }) =>
    h("li", h("code", name), ` = ${figure(value)}`, parts.length > 0 && h("bdi.note", ` = ${parts.join(" ")}`)),
  );
  return h(
    "tr",
    h("th", { scope: "row" }, h("span.tag", kind)),
    h("td", h("bdi", text), formula && h("code.formula", formula), readings.length > 0 && h("ul", readings)),
    h(
      amount === before?.amount ? "td.running.note" : "td.running",
      figure(Math.abs(amount) < 1e9 ? Math.round(amount * 100) / 100 : amount),
    ),
  );
}

/** Open the answer for a damage or heal event. `why` is the page's explanation, if it has one. */
export function explain(event, { ledger, roster }, why) {
  const place = countWhile(ledger.amounts, (amount) => amount.event.index < event.index);
  const { moved, meter } = ledger.amounts[place];
  const cause = ledger.causes.get(event.cause);
  const steps = why?.amounts[place]?.map((step) => why.steps[step]);
  const healing = event.kind === "heal";
  const wasted = event.amount - moved;
  const facts = [
    ...flagWords(event),
    meter === "friendly" && "friendly damage",
    event.absorbed && `${figure(event.absorbed)} absorbed`,
    wasted > 0 && `${figure(wasted)} ${healing ? "overheal" : "overkill"}`,
    `hp ${figure(healing ? event.hp - moved : event.hp + moved)} → ${figure(event.hp)}`,
  ];
  replace(byId("question"), `Why ${figure(event.amount)}?`);
  replace(
    byId("answer"),
    h(
      "p",
      `${clock(event.t)} · `,
      typeof event.credit === "number" ? roster.mentionSide(event.credit) : roster.mention(event.credit),
      healing ? " heals " : " hits ",
      roster.mention(event.target),
      cause && [" with ", roster.term(...meansOf(cause))],
    ),
    steps
      ? h(
          "table",
          steps.map((step, index) => stepRow(step, steps[index - 1])),
        )
      : h(
          "p.note",
          "A replay holds no formulas or stats. To see them, open it with its record and the game's content:",
          h("code.formula", "battlesim view fight.replay --record fight.record.json --content game/"),
        ),
    h("p.note", facts.filter(Boolean).join(" · ")),
  );
  byId("why").showModal();
}
