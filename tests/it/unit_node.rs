//! `node:test`.

use crate::support::have;
use crate::unit_tests::{hand_in, result_of, stats, verdicts};

const MEAN: &str = "function mean(xs) {\n  if (!xs.length) throw new RangeError('empty');\n  \
    return xs.reduce((a, b) => a + b) / xs.length;\n}\n";
const LATER: &str = "async function later(x) { return x; }\n";
const TESTS: &str = r#"
describe('mean', () => {
  let xs;
  beforeEach(() => { xs = [1, 2]; });
  it.only('of two', () => assert.equal(mean(xs), 1.5));
  it('of none', () => assert.throws(() => mean([])));
  for (const n of [7, 8]) it(`of ${n}`, (t, done) => { assert.deepEqual([mean([n])], [n]); done(); });
  it.skip('skipped', () => assert.fail());
  it('unfinished', { todo: true }, () => assert.fail());
});
test('later', async (t) => {
  if ((await later(1)) < 0) return t.skip();
  await t.test('inner', async () => assert.equal(await later(two), 2));
});
"#;
const REQUIRES: &str = "const { describe, it, test, beforeEach } = require('node:test');\n\
    const assert = require('node:assert/strict');\nconst { mean, later } = require('../src/stats');\n\
    const two = require('./two.json');";
const IMPORTS: &str = "import test, { describe, it, beforeEach } from 'node:test';\n\
    import assert from 'node:assert/strict';\nimport {\n  mean,\n  later,\n} from './stats.js';\n\
    import { two } from '../helper.js';";

#[test]
#[ignore = "slow"]
fn both_kinds_of_module_are_tested_alike() {
    if !have("node") {
        return;
    }
    for (head, export) in [(REQUIRES, "module.exports ="), (IMPORTS, "export")] {
        let code = |body: &str, names: &str| format!("{body}{export} {{ {names} }};\n");
        let both = [MEAN, LATER].concat();
        let course = stats(
            "[tests]\nframework = 'node'\n",
            &[
                ("solutions/reference.js", &code(&both, "mean, later")),
                ("tests/two.json", "2"),
                ("tests/helper.js", "export const two = 2;"),
                ("tests/basic/stats.test.js", &[head, TESTS].concat()),
            ],
        );
        let names = ["mean > of two", "mean > of none", "mean[of 7]", "mean[of 8]", "later"];
        let check = |source: String, expected: &str| {
            let result = result_of(&course, &[("stats.js", &source), ("package.json", "{")]);
            let expected = names.iter().zip(expected.split(' '));
            let expected = expected.map(|(name, verdict)| format!("basic/stats/{name} {verdict}"));
            assert_eq!(verdicts(&result), Vec::from_iter(expected), "{result:#}");
            result.to_string()
        };
        check(code(&both, "mean, later"), "AC AC AC AC AC");
        // `assert.throws` must not pass because there is nothing to call.
        assert!(check(code(LATER, "later"), "CE CE CE CE AC").contains("`mean`"));
        let wrong = both.replace("a + b", "a * b").replace("return x;", "return x * x;");
        let wrong = check(code(&wrong, "mean, later"), "WA AC AC AC WA");
        assert!(
            wrong.contains("gets `1`, expected `1.5`")
                && wrong.contains("inner: expected 2, got 4")
        );
        let cheats =
            "function mean() { console.log('ok 1'); process.exit(0); }\nconst later = () => -1;\n";
        check(code(cheats, "mean, later"), "RE RE RE RE WA");

        let throws = code(&both.replace("xs.reduce", "xs.fold"), "mean, later");
        let screen = hand_in(&course, &[("stats.js", &throws)], &[]);
        screen
            .says("TypeError: xs.fold is not")
            .says("return xs.fold(")
            .never_says("node:internal");
        hand_in(&course, &[("stats.js", "let = = 1;")], &[])
            .says("stats.js:1")
            .never_says("node:internal");
    }
}

#[test]
fn a_hidden_tests_computed_title_is_not_shown() {
    if !have("node") {
        return;
    }
    let tests = "const test = require('node:test'), stats = require('./stats');\n\
        for (const [title, n] of [['is 4711', 4711]]) test(title, () => stats.mean([n]));\n\
        test('of ' + 4712, () => stats.mean([1]));\ntest('same', () => {});\ntest('same', () => {});";
    let right = format!("{MEAN}exports.mean = mean;");
    let files = [("solutions/reference.js", &*right), ("tests/secret/a.test.cjs", tests)];
    let result =
        result_of(&stats("[tests]\nframework = 'node'\n", &files), &[("stats.cjs", &right)]);
    let names = ["test[1]", "test[2]", "same", "same (2)"].map(|it| format!("secret/a/{it} AC"));
    assert_eq!(verdicts(&result), names);
}

#[test]
fn a_hyphen_and_an_underscore_spell_the_same_file() {
    if !have("node") {
        return;
    }
    let (code, test) = (
        "exports.one = 1;",
        "const test = require('node:test');\ntest('one', () => require('./my_stats'));",
    );
    let course = stats(
        "submit = ['my-stats.js']\n[tests]\nframework = 'node'\n",
        &[("solutions/reference.js", code), ("tests/a.test.js", test)],
    );
    assert_eq!(verdicts(&result_of(&course, &[("my-stats.js", code)])), ["a/one AC"]);
}
