const [, , ...grid] = require("fs").readFileSync(0, "utf8").trim().split(/\s+/);
const seen = new Set();
const path = [];

function walk(r, c) {
  if (r < 0 || r >= grid.length || grid[r][c] !== "0") return false;
  if (seen.has(r * 1000 + c)) return false;
  seen.add(r * 1000 + c);
  path.push([r + 1, c + 1]);
  if (r === grid.length - 1 && c === grid[0].length - 1) return true;
  if (walk(r, c + 1) || walk(r + 1, c) || walk(r, c - 1) || walk(r - 1, c)) return true;
  path.pop();
  return false;
}

if (walk(0, 0)) {
  console.log(path.length);
  console.log(path.map(([r, c]) => `${r} ${c}`).join("\n"));
} else {
  console.log(-1);
}
