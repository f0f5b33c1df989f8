import { send } from "../api.js";
import { field } from "../controls.js";
import { fill, h } from "../dom.js";
import { action, failure, main } from "../page.js";

const token = h("input", { type: "password", required: true, autocomplete: "current-password" });
const problem = h("div");
const onsubmit = action(() =>
  send("POST", "session", { token: token.value }).then(() => location.reload(), (error) => fill(problem, failure(error))),
);

fill(main, h("form.card.stack.sign-in", { onsubmit },
  h("h1", "Sign in"),
  h("p.muted", "Cases hold personal data, so these pages need a token. Whoever runs this service has one for you."),
  field("Token", token),
  problem,
  h("button.primary", "Sign in"),
));
token.focus();
