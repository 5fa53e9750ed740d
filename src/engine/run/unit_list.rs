//! Finds a problem's unit tests, by having its framework list them with the reference solution.

use super::case_loader::load_test;
use super::observers::Observers;
use super::unit::SuiteRunner;
use crate::engine::build::{UnitShop, shorten_message};
use crate::engine::cache::THIS_JUDGE;
use crate::engine::decide::run_failure;
use crate::engine::{Engine, Key, describe};
use crate::error::{Error, Result};
use crate::framework::signatures::signatures;
use crate::language::scan::Syntax;
use crate::model::{Case, ListedFile, Problem, TestList, TestListing, UnitTest};
use crate::verdict::Verdict;
use crate::{parallel, text};

/// Why there is no list.
struct Fault {
    error: Error,
    /// This may quote the reference or a hidden file.
    detail: Option<String>,
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self { error, detail: None }
    }
}

/// Makes the cases of the problem's tests, or else notes why no program can be judged on it.
pub fn list_tests(engine: &Engine, problem: &mut Problem) {
    if !problem.has_unlisted_tests() {
        return;
    }
    let listed = list(engine, problem).and_then(|list| Ok(problem.set_tests(list)?));
    let warning = |glob| format!("`{glob}` in `weights` decides the weight of no test");
    match (listed, &mut problem.tests) {
        (Ok(unused), _) => problem.warnings.extend(unused.iter().map(warning)),
        (Err(Fault { error, detail }), Some(tests)) => {
            tests.listing = TestListing::Failed { error, detail }
        }
        (Err(_), None) => {}
    }
}

fn list(engine: &Engine, problem: &Problem) -> Result<TestList, Fault> {
    let Engine { host, builder } = engine;
    let reference = problem.require_reference();
    let reference = reference.map_err(|it| it.cause("the list of its tests comes from that"))?;
    let tested = builder.tested(&reference.open(&problem.known_languages)?, problem)?;
    let shop = builder.shop(&tested);
    let files = problem.cases.iter().filter(|case| !case.test.is_derived());
    let files: Vec<_> = files.filter_map(|case| Some((case, case.test.unit()?))).collect();
    let listed = parallel::map(host.options.jobs, &files, |&(case, unit)| -> Result<_, Fault> {
        let made_from = (&*THIS_JUDGE, &tested.key, &unit.file.name, &unit.beside, case.hidden);
        let (_, data) = load_test(&host.cache, problem, case)?;
        let key = Key::new("test list").value((made_from, data, host.sandbox.level())).finish();
        if let Some(known) = host.cache.get(&key).filter(|_| host.options.reuse_results) {
            return Ok(known);
        }
        let file = list_file(engine, shop, case, unit)?.map_err(|(what, detail)| {
            let error =
                Error::about(&unit.file.path, format!("{what} with the reference solution"));
            let verify = text::shell_words(["judge", "verify", &problem.id]);
            Fault { error: error.hint(format!("`{verify}` shows why")), detail: Some(detail) }
        })?;
        if let Some(test) = file.tests.iter().find(|it| it.is_secret && !case.hidden) {
            let what = format!("is visible, but marks `{}` as hidden", test.name);
            let hint = "move such tests to a file in a hidden folder, such as tests/secret/";
            return Err(Error::about(&unit.file.path, what).hint(hint).into());
        }
        host.cache.put(&key, &file);
        Ok(file)
    });
    let names = files.iter().map(|(_, unit)| unit.file.name.clone());
    names.zip(listed).map(|(name, file)| Ok((name, file?))).collect()
}

/// The tests of one file, or else what went wrong and the framework's words.
fn list_file(
    engine: &Engine,
    shop: UnitShop<'_>,
    case: &Case,
    unit: &UnitTest,
) -> Result<Result<ListedFile, (&'static str, String)>> {
    let (built, limits) = (shop.suite(unit)?, engine.host.options.build_limits());
    let runner = SuiteRunner { shop, test: &case.test, unit, built: &built };
    if let Some(message) = &built.file.first_message {
        return Ok(Err(("does not build", shorten_message(message))));
    }
    let run = runner.run(None, limits, Observers::default())?.expect("the file was built");
    let overrun = run_failure(&run.execution, &limits, false).filter(|it| *it != Verdict::Re);
    let tests = match overrun {
        Some(verdict) => Err(format!("it {}", describe::failure(verdict, &run.execution, &limits))),
        None => shop.tested.framework.read_list(run.ended()),
    };
    let sources = shop.tested.sources.iter().map(|it| it.text.as_str());
    let signatures =
        signatures(Syntax::of(shop.language), sources, &shop.tested.with_helpers(unit));
    Ok(tests.map(|tests| ListedFile { tests, signatures }).map_err(|why| ("cannot be loaded", why)))
}
