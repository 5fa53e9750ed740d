// Samples the stack of the Node that requires it at its start. mod.rs describes the report.
"use strict";
const fs = require("fs");
const { fileURLToPath } = require("url");
const { Worker, isMainThread, workerData } = require("worker_threads");

const MAX_FRAMES = 12;

// A busy program never returns to its event loop, so another thread pauses it as a debugger would.
function sample() {
  const session = new (require("inspector").Session)();
  const files = new Map();
  const began = Date.now();
  session.connectToMainThread();
  session.on("Debugger.scriptParsed", ({ params: { scriptId, url } }) => {
    files.set(scriptId, url.startsWith("file:") ? fileURLToPath(url) : url);
  });
  session.on("Debugger.paused", ({ params: { callFrames } }) => {
    const lines = callFrames.map(({ location }) => `${files.get(location.scriptId)}:${location.lineNumber + 1}`);
    fs.writeSync(2, `\n${lines.filter((it) => !it.startsWith("node:")).slice(0, MAX_FRAMES).join("\n")}\n`);
    session.post("Debugger.resume", pauseSoon);
  });
  // The ticks grow longer, so that the last samples always cover a good part of the run.
  function pauseSoon() {
    setTimeout(() => session.post("Debugger.pause"), 4 + (Date.now() - began) / 16);
  }
  session.post("Debugger.enable", pauseSoon);
  // The session alone would not keep this thread alive.
  setInterval(() => {}, 1000);
}

if (isMainThread) {
  fs.writeSync(2, `\n@samples\n@root ${fs.realpathSync(process.env.HOME)}\n`);
  process.stderr.write = () => true;
  new Worker(__filename, { workerData: __filename, env: {}, execArgv: [] }).unref();
} else if (workerData === __filename) {
  sample();
}
