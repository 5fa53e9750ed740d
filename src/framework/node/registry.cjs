// Stands in for `node:test`. It passes on only the chosen test, with the suites and hooks around it,
// because Node cannot list tests, and what its name filter does differs from version to version.
const { AsyncLocalStorage } = require("async_hooks");
const fs = require("fs");
const real = require("node:test");
const { frames } = require("./failure.cjs");

const HOOKS = ["before", "after", "beforeEach", "afterEach"];
// How many lines below a call its title may stand.
const TITLE_LINES = 2;

// Without `chosenId`, the tests are listed. An id is the line of each enclosing call, with the
// count of the calls from that line, so it does not depend on titles.
function createRegistry(testFile, chosenId) {
  const lines = fs.readFileSync(testFile, "utf8").replaceAll("\\", "").split("\n");
  const scopes = new AsyncLocalStorage();
  const top = { id: "", depth: 0, names: [], variants: [], counts: new Map() };
  const registry = { listed: [], chosen: undefined };

  function enter(parent, title) {
    const line = frames(new Error()).find((frame) => frame.path === testFile)?.line ?? 0;
    const count = (parent.counts.get(line) ?? 0) + 1;
    parent.counts.set(line, count);
    // A computed title often spells out an answer, and only a variant is kept from students.
    const call = lines.slice(line - 1, line + TITLE_LINES).join("\n");
    const spelt = title.replaceAll("\\", "");
    const isWritten = [...call.matchAll(/\(\s*(?:["'`]|(?:async\s+)?function\s+)/g)].some((opening) => {
      const rest = call.slice(opening.index + opening[0].length);
      return rest.startsWith(spelt) && /^(["'`]\s*[,)]|\s*\()/.test(rest.slice(spelt.length));
    });
    const [names, variants] = isWritten ? [[...parent.names, title], parent.variants] : [parent.names, [...parent.variants, title]];
    return { id: `${parent.id}/${line}.${count}`, depth: parent.depth + 1, line, names, variants, counts: new Map() };
  }

  function define(kind, preset, ...args) {
    const parent = scopes.getStore() ?? top;
    // What a running test defines is a part of it.
    if (parent.isTest) return real[kind](...args);
    const body = args.find((it) => typeof it === "function");
    const { only, ...options } = { ...args.find((it) => it && typeof it === "object"), ...preset };
    const title = (typeof args[0] === "string" && args[0]) || body?.name || "<anonymous>";
    const scope = { ...enter(parent, title), isTest: kind !== "describe" };
    if (chosenId === undefined) {
      if (options.skip || options.todo || !body) return Promise.resolve();
      if (!scope.isTest) return Promise.resolve(scopes.run(scope, () => body.call({ name: title }, { name: title })));
      const variant = scope.variants.join(" > ") || undefined;
      registry.listed.push({ id: scope.id, name: scope.names.join(" > ") || "test", variant, line: scope.line || undefined });
      return Promise.resolve();
    }
    if (!body || !`${chosenId}/`.startsWith(`${scope.id}/`)) return Promise.resolve();
    if (scope.isTest) registry.chosen = { title, body, depth: parent.depth };
    function scoped(...given) {
      if (scope.isTest) registry.chosen.started = true;
      return scopes.run(scope, () => body.apply(this, given));
    }
    // The runner gives a `done` callback to a function that has a second parameter.
    return real[kind](title, options, Object.defineProperty(scoped, "length", { value: body.length }));
  }

  function definer(kind) {
    const marked = (preset) => (...args) => define(kind, preset, ...args);
    return Object.assign(marked({}), { skip: marked({ skip: true }), todo: marked({ todo: true }), only: marked({}) });
  }

  const [test, describe] = [definer("test"), definer("describe")];
  registry.api = Object.assign(test, { test, it: test, describe, suite: describe });
  for (const name of HOOKS) test[name] = chosenId === undefined ? () => {} : real[name];
  for (const name of Object.keys(real).filter((it) => !(it in test))) {
    Object.defineProperty(test, name, { enumerable: true, get: () => real[name] });
  }
  return registry;
}

module.exports = { createRegistry };
