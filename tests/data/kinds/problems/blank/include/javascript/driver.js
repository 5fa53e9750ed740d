let n = Number(require("fs").readFileSync(0, "utf8"));
@SOLUTION@
console.log(n);
