const { twice } = require("./solution.js");

console.log(twice(Number(require("fs").readFileSync(0, "utf8"))));
