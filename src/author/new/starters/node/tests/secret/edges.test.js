const assert = require("node:assert/strict");
const { test } = require("node:test");
const { mean } = require("./starter.js");

test("mean of negatives", () => {
  assert.equal(mean([-1, -2]), -1.5);
});

test("mean of an empty list", () => {
  assert.throws(() => mean([]), RangeError);
});
