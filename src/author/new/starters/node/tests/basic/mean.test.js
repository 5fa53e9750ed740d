const assert = require("node:assert/strict");
const { test } = require("node:test");
const { mean } = require("./starter.js");

test("mean of one", () => {
  assert.equal(mean([4]), 4);
});

test("mean of two", () => {
  assert.equal(mean([1, 2]), 1.5);
});
