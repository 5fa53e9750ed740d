// A sample program that misbehaves on request, within bounds.
const act = require("fs").readFileSync("/dev/stdin", "utf8").trim();
const down = (left) => (left === 0 ? 0 : down(left - 1) + 1);
const kept = [];
if (act === "deep") down(1000000);
if (act === "endless") down(100000000);
if (act === "hog") for (let i = 0; i < 1000; i++) kept.push(new Array(1 << 17).fill(i));
if (act === "garbage") for (let i = 0; i < 100000; i++) kept[i % 2000] = new Array(1000).fill(i);
console.log("好");
