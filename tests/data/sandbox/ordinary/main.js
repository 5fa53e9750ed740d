// Threads, deep recursion, /dev/stdin, a temporary file and a child process.
const { execFileSync } = require("child_process");
const fs = require("fs");
const os = require("os");
const { Worker } = require("worker_threads");

const depth = (n) => (n === 0 ? 0 : depth(n - 1) + 1);

const file = `${os.tmpdir()}/depth`;
fs.writeFileSync(file, `${depth(Number(fs.readFileSync("/dev/stdin", "utf8")))}`);
new Worker("", { eval: true }).on("exit", () => {
  console.log(fs.readFileSync(file, "utf8"));
  process.stdout.write(execFileSync("echo", ["child"]));
});
