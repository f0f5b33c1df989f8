// The OpenAPI description, laid out for reading.

import { send } from "../api.js";
import { h, prose } from "../dom.js";
import { loader, main } from "../page.js";
import { badge, card, heading, table } from "../parts.js";

const nameOf = (reference) => reference.split("/").at(-1);

function typeOf(schema = {}) {
  if (schema.$ref) return nameOf(schema.$ref);
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" or ");
  if (schema.enum) return schema.enum.join(", ");
  if (schema.items) return `list of ${typeOf(schema.items)}`;
  return schema.format ?? schema.type ?? "any";
}

function fields(title, rows) {
  return rows.length > 0 && table([
    [title, "th", ([name]) => h("code", name)],
    ["Type", "td.small", ([, schema]) => typeOf(schema)],
    ["Meaning", "td.small.muted", ([, schema]) => [prose(schema.description), schema.default != null && ` Default: ${JSON.stringify(schema.default)}.`]],
  ], rows);
}

/** The shape's own fields, then those of each shape inside it. */
function shapes(schema, known, seen = new Set()) {
  const names = [...JSON.stringify(schema ?? {}).matchAll(/"\$ref":"([^"]+)"/g)].map(([, reference]) => nameOf(reference));
  return names.map((name) => {
    if (seen.has(name)) return null;
    seen.add(name);
    return [fields(name, Object.entries(known[name].properties ?? {})), shapes(known[name], known, seen)];
  });
}

function route({ method, path, summary, description, parameters = [], requestBody, responses }, known) {
  const [status, answer] = Object.entries(responses)[0];
  const kinds = (content = {}) => Object.entries(content).map(([kind, { schema }]) => `${kind} (${typeOf(schema)})`).join(", ") || "nothing";
  return h("li", h("details.route",
    h("summary", badge(method.toUpperCase(), method === "get" ? "accent" : "warn"), h("code", path), " ", h("span.muted.small", prose(description?.split(/(?<=\.)\s/)[0] ?? summary))),
    h("div.stack",
      h("p.prose", prose(description)),
      fields("Parameter", parameters.map(({ name, schema }) => [name, schema])),
      requestBody && [h("h3", `Takes ${kinds(requestBody.content)}`), shapes(requestBody.content, known)],
      h("h3", `Answers ${status} with ${kinds(answer.content)}`),
      shapes(answer.content, known)),
  ));
}

loader(main, async () => {
  const { paths, components } = await send("GET", "openapi.json");
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ path, method, ...operation })));
  const topics = Map.groupBy(routes, ({ tags }) => tags?.[0] ?? "Other");
  topics.delete("Pages");
  return [
    heading("JSON API", "Everything that these pages show and do.", h("a.button", { href: "openapi.json" }, "OpenAPI description")),
    [...topics].map(([topic, members]) => card(topic, h("ul.list", members.map((each) => route(each, components.schemas))))),
  ];
})();
