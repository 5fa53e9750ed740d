// Loads a student's file, evaluates a call in it, and records how that ended.
const fs = require("fs");
const { createRequire } = require("module");
const path = require("path");
const url = require("url");
const vm = require("vm");

// The judge reads no deeper, and a value that holds itself must end somewhere.
const MAX_DEPTH = 90;
const CALL = "<call>";

function literal(value, depth = 0) {
  const inner = (item) => literal(item, depth + 1);
  const pairs = (entries) => `{${Array.from(entries, (pair) => pair.map(inner).join(":"))}}`;
  if (typeof value === "string") return JSON.stringify(value);
  if (value === null || !["object", "function", "symbol"].includes(typeof value)) return `${value}`;
  if (depth < MAX_DEPTH) {
    if (Array.isArray(value) || ArrayBuffer.isView(value)) return `[${Array.from(value, inner)}]`;
    if (value instanceof Set) return `new Set([${Array.from(value, inner)}])`;
    if (value instanceof Map) return pairs(value);
    if (Object.prototype.toString.call(value) === "[object Object]") return pairs(Object.entries(value));
  }
  return `<${JSON.stringify(String(value.constructor?.name))}>`;
}

// Gives a function that evaluates code among the file's own names, exported or not. Of an ES
// module, only the exports can be reached.
async function load(filename) {
  const among = (exported) => {
    for (const [name, value] of Object.entries(exported ?? {})) Reflect.set(globalThis, name, value);
    return (code) => (0, eval)(code);
  };
  const source = `${fs.readFileSync(filename, "utf8")}\n;return (...call) => eval(call[0]);`;
  const parameters = ["exports", "require", "module", "__filename", "__dirname"];
  let script;
  try {
    script = vm.compileFunction(source, parameters, { filename });
  } catch {
    const exported = await import(url.pathToFileURL(filename));
    const main = exported.default;
    return among({ ...(typeof main === "object" ? main : { [main?.name]: main }), ...exported });
  }
  // A file takes itself for the main program if it has no parent.
  const own = { exports: {}, parent: module };
  const evaluate = script.call(own.exports, own.exports, createRequire(filename), own, filename, path.dirname(filename));
  const { exports } = own;
  const amongExports = among(typeof exports === "function" ? { [exports.name]: exports, ...exports } : exports);
  return typeof evaluate === "function" ? evaluate : amongExports;
}

function classesOf(error) {
  const names = [];
  for (let at = Object.getPrototypeOf(error ?? 0); at; at = Object.getPrototypeOf(at)) names.push(at.constructor?.name);
  return [error?.name ?? names[0], ...names].join(" ");
}

// The call as a script whose value is that of its last statement. A script cannot itself `await`.
function scriptOf(call) {
  const [, head, last] = /^(.*[;\n])?(.*)$/s.exec(call.trim().replace(/;$/, ""));
  return [call, `(async () => (${call}))()`, `(async () => {${head} return ${last}})()`].find((script) => {
    try {
      return new vm.Script(script);
    } catch {
      return false;
    }
  });
}

async function main() {
  const [file, call, record] = process.argv.splice(2);
  const recordPath = path.resolve(record);
  const script = scriptOf(call);
  if (!script) return fs.writeFileSync(recordPath, "broken");
  // A file often exits once its input ends, which must not cut off the loading or an awaited call.
  const [exit, ignore] = [process.exit, () => {}];
  process.exit = ignore;
  let evaluate, ending;
  let code = 0;
  try {
    // What the file prints while it loads is no part of the call.
    process.stdout.write = () => true;
    evaluate = await load(path.resolve(file));
    delete process.stdout.write;
    process.exit = exit;
    const value = evaluate(`${script}\n//# sourceURL=${CALL}`);
    process.exit = ignore;
    ending = `returned ${literal(await value)}`;
  } catch (error) {
    const lines = String(error?.stack ?? error).split("\n");
    const isOurs = (line) => [CALL, __filename, "(node:"].some((name) => line.includes(name));
    const missing = evaluate && lines[1]?.includes(CALL) && /^ReferenceError: (\S+) is not defined/.exec(lines[0]);
    if (missing) {
      ending = `undefined ${missing[1]}`;
    } else {
      fs.writeSync(2, `${lines.filter((line) => !isOurs(line)).join("\n")}\n`);
      [ending, code] = [evaluate ? `raised ${classesOf(error)}` : "", 1];
    }
  }
  fs.writeFileSync(recordPath, ending);
  // A reader of stdin that the file opened would keep the process alive.
  process.stdout.write("", () => exit.call(process, code));
}

main();
