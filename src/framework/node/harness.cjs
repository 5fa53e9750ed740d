// Lists the tests of one file, or runs one of them, and writes the report as the process ends.
const assert = require("assert");
const fs = require("fs");
const path = require("path");
const { describeFailure, frames } = require("./failure.cjs");
const { load, missingIn } = require("./modules.cjs");
const { createRegistry } = require("./registry.cjs");

const [file, reportName, id] = process.argv.splice(2);
const [testFile, reportFile] = [file, reportName].map((name) => path.resolve(name));
const { writeFileSync } = fs;
const { stringify } = JSON;
// Half of a surrogate pair is no text, and the judge would refuse the whole report.
const whole = (_key, value) => (typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\uFFFD") : value);
const write = (value) => writeFileSync(reportFile, stringify(value, whole));
// How long a file that keeps the process alive may go on adding tests after it has loaded.
const LISTING_MS = 1000;
const NOT_CALLABLE = /([\w$]+) is not a (?:function|constructor)|of undefined \(reading '([\w$]+)'\)/;
// A test may well expect that there is no function of another name.
const declared = new Set(process.env.JUDGE_DECLARED.split(" "));

const registry = createRegistry(testFile, id);
const run = { errors: [], passed: false, skipped: false, ended: false };

// Node's runner calls this as its reporter.
async function* report(events) {
  for await (const { type, data } of events) {
    const isChosen = data?.nesting === registry.chosen?.depth && data?.name === registry.chosen?.title;
    const isExcused = data?.skip !== undefined || data?.todo !== undefined;
    if (type === "test:fail" && !isExcused) run.errors.push({ error: data.details.error, subtest: data.nesting > registry.chosen?.depth && data.name });
    else if (["test:pass", "test:fail"].includes(type) && isChosen) run[isExcused ? "skipped" : "passed"] = true;
  }
  run.ended = true;
}

function record() {
  const body = String(registry.chosen?.body ?? "");
  const failure = run.errors.length > 0 && describeFailure(run.errors);
  // What is absent is `undefined`, which may equal another, or throw the error that the test expects.
  const missing = missingIn(`${body}\n${failure ? failure.message : ""}`);
  if (missing && (failure || run.passed)) return { status: "unbuilt", message: `your code does not export \`${missing}\`` };
  const said = [run.excused, failure.frames?.[0]?.file.startsWith("tests/") && failure.message];
  const absent = said.map((text) => NOT_CALLABLE.exec(text || "")?.slice(1).find(Boolean)).find((name) => declared.has(name));
  if (absent) return { ...failure, status: "unbuilt", message: `your code has no function \`${absent}\`` };
  if (failure) return failure;
  if (run.skipped) return { status: "skipped" };
  if (run.passed && run.ended && registry.chosen.started) return { status: "passed" };
  return { status: run.loaded && !registry.chosen ? "absent" : "unfinished" };
}

// Notes when the error that a test expects is only that of its own call of something absent.
function watchExpectedErrors(api) {
  const note = (error) => {
    if (error instanceof TypeError && frames(error)[0]?.file.startsWith("tests/")) run.excused ??= error.message;
    throw error;
  };
  const { throws, rejects } = api;
  const watched = (body) => () => {
    try {
      return body();
    } catch (error) {
      return note(error);
    }
  };
  const settled = (result) => (result instanceof Promise ? result.catch(note) : result);
  api.throws = (body, ...rest) => throws(typeof body === "function" ? watched(body) : body, ...rest);
  api.rejects = (body, ...rest) => rejects(typeof body === "function" ? () => settled(watched(body)()) : settled(body), ...rest);
}

async function main() {
  globalThis[Symbol.for("judge")] = { report, api: registry.api };
  [assert, assert.strict].forEach(watchExpectedErrors);
  // The student's code shares this module with the tests.
  [assert, assert.strict].forEach(Object.freeze);
  const { user, system } = process.cpuUsage();
  if (id === undefined) {
    await load(testFile).catch((error) => {
      const { message, frames } = describeFailure([{ error }]);
      console.error([message, ...frames.map((frame) => `  at ${frame.file}:${frame.line}`)].join("\n"));
      process.exit(1);
    });
    process.on("exit", () => write(registry.listed));
    setTimeout(() => process.exit(0), LISTING_MS).unref();
    return;
  }
  process.on("exit", () => write({ ...record(), startup_ms: (user + system) / 1000 }));
  try {
    await load(testFile);
    run.loaded = true;
  } catch (error) {
    run.errors.unshift({ error });
    process.exit(1);
  }
}

main();
