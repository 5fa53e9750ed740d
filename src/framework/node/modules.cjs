// Loads a test file. Its imports find the student's files wherever it lies, and `node:test` is ours.
const fs = require("fs");
const Module = require("module");
const path = require("path");
const { pathToFileURL } = require("url");

const ROOT = process.cwd();
const TESTS = path.join(ROOT, "tests") + path.sep;
const JUDGE = "globalThis[Symbol.for('judge')]";
const SPECIFIER = /(\bfrom\s*|\bimport\s*\(?\s*)(["'])(node:test|\.\.?\/[^"'\n]*)\2/g;
const STATIC_IMPORT = /\bimport\s*([\w$\s{},*]+?)\s*from\s*(["'])([^"'\n]+)\2/g;
const REQUIRE = /([\w$]+|\{[^{}]*\})\s*=\s*(?:require|await\s+import)\(\s*(["'])([^"'\n]+)\2\s*\)(?!\s*[.([])/g;

// The exports of each of the student's modules, by the specifier that the tests have for it.
const loaded = new Map();
let testText = "";

function filesBelow(folder) {
  return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const name = path.join(folder, entry.name);
    if (entry.name.startsWith(".") || entry.name === "node_modules") return [];
    return entry.isDirectory() ? filesBelow(name) : [name];
  });
}

const files = filesBelow(ROOT);
const isScript = (name) => /\.[cm]?js$/.test(name);
const partsOf = (name) => name.replace(/\.([cm]?js|json)$/, "").replaceAll("-", "_").split("/").reverse();
const isTestFile = (name) => name.startsWith(TESTS) && isScript(name) && /node:test|judge\/test\.mjs/.test(fs.readFileSync(name, "utf8"));

// The file that `specifier` names, or else the one whose path ends most like it.
function locate(specifier, from) {
  const meant = path.resolve(path.dirname(from), specifier);
  const exact = ["", ".js", ".json", "/index.js"].map((ending) => meant + ending).find((it) => it !== from && files.includes(it));
  if (exact) return exact;
  // `require("..")` means the student's code as a whole.
  if (/^[./]+$/.test(specifier)) {
    const own = files.filter((name) => isScript(name) && !name.startsWith(TESTS));
    return own.length === 1 ? own[0] : own.find((name) => path.dirname(name) === ROOT && path.parse(name).name === "index");
  }
  const wanted = partsOf(specifier);
  const shared = (name) => partsOf(name).concat("").findIndex((part, at) => part !== wanted[at]);
  const fit = (name) => Math.max(shared(name), shared(name.replace(/\/index\.js$/, "")));
  const isKind = (name) => (/\.json$/.test(name) ? !isScript(specifier) : isScript(name) && !/\.json$/.test(specifier));
  const alike = files.filter((name) => fit(name) > 0 && isKind(name) && !isTestFile(name));
  // A student's file must not stand in for a helper of the tests.
  const rank = (name) => [Number(name.startsWith(TESTS)), fit(name), Number(isScript(name)), -name.length];
  alike.sort((a, b) => rank(b).map((it, at) => it - rank(a)[at]).find(Boolean) ?? 0);
  return alike[0];
}

function hookRequire() {
  const original = Module._load;
  Module._load = function (specifier, parent, ...rest) {
    if (!parent?.filename?.startsWith(TESTS)) return original.call(this, specifier, parent, ...rest);
    if (specifier === "node:test") return globalThis[Symbol.for("judge")].api;
    const found = /^[./]/.test(specifier) && locate(specifier, parent.filename);
    const exported = original.call(this, found || specifier, parent, ...rest);
    if (found && !found.startsWith(TESTS)) loaded.set(specifier, exported);
    return exported;
  };
}

// `import` has no hook that all versions share, so the private copies of the tests are rewritten.
function redirectImports(name, text) {
  return text.replace(SPECIFIER, (whole, before, _quote, specifier) => {
    const found = specifier === "node:test" ? path.join(__dirname, "test.mjs") : locate(specifier, name);
    return found ? before + JSON.stringify(pathToFileURL(found)) : whole;
  });
}

// The pairs of an exported name and a local one in `a, { b, c as d }` or `{ b, c: d }`.
function namedIn(clause) {
  const list = /\{(.*)\}/s.exec(clause)?.[1].split(",") ?? [];
  const words = list.filter((it) => !/=|\.\.\./.test(it)).map((it) => it.match(/[\w$]+/g)).filter(Boolean);
  return words.map((it) => [it[0], it.at(-1)]);
}

const isStudents = (specifier, from) => specifier.startsWith(".") && locate(specifier, from)?.startsWith(TESTS) === false;

// One absent export keeps a whole module from loading. Taken from a namespace, it is just undefined.
function withLooseImports(text, from) {
  let count = 0;
  return text.replace(STATIC_IMPORT, (whole, clause, _quote, specifier) => {
    if (!isStudents(specifier, from) || clause.includes("*")) return whole;
    const [space, plain] = [`judge$${count++}`, /^[\w$]+/.exec(clause)?.[0]];
    const pairs = namedIn(clause).concat(plain ? [["default", plain]] : []);
    const values = pairs.map(([name, local]) => `const ${local} = "${name}" in ${space} ? ${space}.${name} : ${space}.default?.${name};`);
    return `import * as ${space} from "${specifier}"; ${values.join(" ")}${whole.replace(/[^\n]/g, "")}`;
  });
}

// Notes what the student's modules export, once the test file has loaded them.
async function noteImports(from) {
  const imports = [...testText.matchAll(STATIC_IMPORT)].map((it) => it[3]);
  for (const specifier of imports.filter((it) => isStudents(it, from) && !it.endsWith(".json"))) {
    const space = await import(pathToFileURL(locate(specifier, from)));
    loaded.set(specifier, Object.assign(Object.create(null), { [Symbol.for("default")]: space.default }, space));
  }
}

async function load(testFile) {
  testText = fs.readFileSync(testFile, "utf8");
  const names = Object.keys(globalThis[Symbol.for("judge")].api).join(", ");
  fs.writeFileSync(path.join(__dirname, "test.mjs"), `export default ${JUDGE}.api; export const { ${names} } = ${JUDGE}.api;`);
  hookRequire();
  for (const name of files.filter((it) => it.startsWith(TESTS) && isScript(it))) {
    fs.writeFileSync(name, redirectImports(name, fs.readFileSync(name, "utf8")));
  }
  try {
    await import(pathToFileURL(testFile));
  } catch (error) {
    if (!(error instanceof SyntaxError && /export named|Named export/.test(error.message))) throw error;
    fs.writeFileSync(testFile, redirectImports(testFile, withLooseImports(testText, testFile)));
    await import(`${pathToFileURL(testFile)}?loose`);
  }
  await noteImports(testFile);
}

// The first name that the test file takes from the student's code in vain, and that `text` has.
function missingIn(text) {
  const bindings = [...testText.matchAll(STATIC_IMPORT), ...testText.matchAll(REQUIRE)];
  const spelt = (name) => new RegExp(`(?<![\\w$.])${name.replace(/[$.]/g, "\\$&")}(?![\\w$])`);
  const code = text.replace(/(["'])(?:\\.|(?!\1).)*\1/g, "");
  for (const [whole, clause, , specifier] of bindings.filter((it) => loaded.has(it[3]))) {
    const exported = Object(loaded.get(specifier));
    // Only a namespace has no members from the default export.
    const fallback = clause.startsWith("*") ? {} : Object(exported[Symbol.for("default")]);
    const lacks = (name) => !(name in exported) && !(name in fallback);
    const space = /^(?:\*\s*as\s+)?([\w$]+)/.exec(clause)?.[1];
    const members = space ? [...code.matchAll(/([\w$]+)\.([\w$]+)/g)].filter((it) => it[1] === space) : [];
    const isDefault = whole.startsWith("import") && /^[\w$]/.test(clause);
    const pairs = [...namedIn(clause), ...members.map((it) => [it[2], it[0]]), ...(isDefault ? [["default", space]] : [])];
    const missing = pairs.find(([name, local]) => lacks(name) && spelt(local).test(code));
    if (missing) return missing[0];
  }
  return undefined;
}

module.exports = { load, missingIn };
