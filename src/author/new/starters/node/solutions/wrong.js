function mean(numbers) {
  if (numbers.length === 0) throw new RangeError("no numbers have no mean");
  return Math.trunc(numbers.reduce((sum, number) => sum + number) / numbers.length);
}

module.exports = { mean };
