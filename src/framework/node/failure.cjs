// Turns the errors of a run into the judge's record.
const path = require("path");
const { fileURLToPath } = require("url");
const { inspect, stripVTControlCharacters } = require("util");

const ROOT = process.cwd() + path.sep;
const EQUALITIES = ["==", "equal", "strictEqual", "deepEqual", "deepStrictEqual"];
const MAX_SUMMARY_CHARS = 60;
Error.stackTraceLimit = 50;

// The student's and the tests' frames of `error`, innermost first.
function frames(error) {
  const places = String(error?.stack).matchAll(/^ +at (?:async )?(?:.*? \()?((?:file:\/\/)?\/.*?):(\d+):(\d+)\)?$/gm);
  const all = Array.from(places, ([, name, line, column]) => {
    const whole = name.startsWith("file:") ? fileURLToPath(name) : name;
    return { path: whole, file: whole.slice(ROOT.length), line: Number(line), column: Number(column) };
  });
  return all.filter((frame) => frame.path.startsWith(ROOT) && !frame.file.startsWith(".judge/"));
}

// The runner wraps what a test or a hook has thrown.
function thrown(error) {
  return error?.code === "ERR_TEST_FAILURE" && error.cause instanceof Object ? thrown(error.cause) : error;
}

function valuesOf({ operator, expected, actual }) {
  if (!EQUALITIES.includes(operator)) return undefined;
  const pair = [expected, actual];
  const areLines = pair.every((it) => typeof it === "string") && pair.some((it) => it.includes("\n"));
  const options = { depth: 20, sorted: true, maxArrayLength: 1000, maxStringLength: 100000, breakLength: 60 };
  const [left, right] = areLines ? pair : pair.map((it) => inspect(it, options));
  // Two objects may look alike and still not be the same one.
  return left === right ? undefined : { left, right, left_is_expected: true };
}

function wordsOf(error) {
  if (!(error instanceof Error)) return `the code threw ${inspect(error)}`;
  const message = stripVTControlCharacters(String(error.message)).replaceAll(`file://${ROOT}`, "").replaceAll(ROOT, "").trim();
  if (error.code === "ERR_TEST_FAILURE") return message;
  if (error.code !== "ERR_ASSERTION") return `${error.name}: ${message.split("\nRequire stack:")[0]}`;
  if (!valuesOf(error)) return message.replace(/:\n+ */, ": ");
  // Newer versions add their own diff to a test's message.
  if (!error.generatedMessage) return message.split(/\n+(?:\+ actual - expected|.* !== .*$)/)[0];
  const brief = (value) => {
    const text = inspect(value, { breakLength: Infinity, compact: true });
    return text.length > MAX_SUMMARY_CHARS ? `${text.slice(0, MAX_SUMMARY_CHARS)}…` : text;
  };
  return `expected ${brief(error.expected)}, got ${brief(error.actual)}`;
}

// The first error is the cause. Those of the enclosing tests only count their failed subtests.
function describeFailure(errors) {
  const causes = errors.filter(({ error }) => error?.failureType !== "subtestsFailed");
  const own = causes.find(({ error }) => error?.failureType !== "cancelledByParent") ?? errors[0];
  const error = thrown(own.error);
  const stack = frames(error);
  const said = (it) => (it.subtest ? `${it.subtest}: ` : "") + wordsOf(thrown(it.error));
  const others = causes.filter((it) => it.subtest && it !== own).map((it) => said(it).split("\n")[0]);
  const isAssertion = error?.code === "ERR_ASSERTION" && (stack[0]?.file.startsWith("tests/") ?? true);
  const isUnbuilt = /MODULE_NOT_FOUND/.test(error?.code) || (error instanceof SyntaxError && /export/.test(error.message));
  const values = isAssertion ? valuesOf(error) : undefined;
  return {
    status: isAssertion ? "failed" : isUnbuilt ? "unbuilt" : "crashed",
    // The values say all that a generated message would.
    message: values && error.generatedMessage && !own.subtest ? "" : [said(own), ...others].join("\n"),
    values,
    frames: stack,
  };
}

module.exports = { describeFailure, frames };
