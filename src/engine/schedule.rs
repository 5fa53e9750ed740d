//! Spreads builds and cases over the workers, so that none idles while there is work.

use std::collections::{HashMap, VecDeque};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError, RwLock};

use super::once::lock;
use super::plan::{Plan, Step, Tests};
use super::{Engine, Explain, Task};
use crate::problem::Problem;
use crate::results::ProgramResult;

pub enum Event<'a> {
    /// A task's program is about to be built.
    Began(&'a Task<'a>),
    /// This many more of all the tasks' cases are dealt with.
    Advanced(usize),
}

struct Open<'a> {
    task: usize,
    plan: Plan<'a>,
    untaken: AtomicUsize,
}

enum Work<'a> {
    Plan(usize),
    Step(Arc<Open<'a>>, usize),
}

#[derive(Default)]
struct Queue<'a> {
    next_task: usize,
    /// Tasks being built, each of which may yet bring steps.
    planning: usize,
    /// Built tasks, each with the next step to hand out.
    open: VecDeque<(Arc<Open<'a>>, usize)>,
}

struct Schedule<'a> {
    engine: &'a Engine,
    tasks: &'a [Task<'a>],
    tests: &'a HashMap<usize, Tests>,
    explainer: Option<&'a dyn Explain>,
    on_event: &'a (dyn Fn(Event<'_>) + Sync),
    queue: Mutex<Queue<'a>>,
    planned: Condvar,
    /// Held shared during all work, and alone for the second run of a close result.
    machine: RwLock<()>,
    results: Vec<OnceLock<ProgramResult>>,
}

impl Engine {
    /// One result for each task, in their order. A fault of ours is a `JE` of that task alone.
    pub fn judge(
        &self,
        tasks: &[Task<'_>],
        explainer: Option<&dyn Explain>,
        on_event: &(dyn Fn(Event<'_>) + Sync),
    ) -> Vec<ProgramResult> {
        self.warm_starts.expect(tasks);
        let mut tests = HashMap::new();
        for task in tasks {
            tests.entry(identity(task.problem)).or_insert_with(|| Tests::of(task.problem));
        }
        let schedule = Schedule {
            engine: self,
            tasks,
            tests: &tests,
            explainer,
            on_event,
            queue: Mutex::default(),
            planned: Condvar::new(),
            machine: RwLock::new(()),
            results: tasks.iter().map(|_| OnceLock::new()).collect(),
        };
        let most_useful = tasks.iter().map(|task| task.problem.cases.len().max(1)).sum();
        std::thread::scope(|scope| {
            for _ in 1..self.options.jobs.min(most_useful) {
                // With fewer threads than were asked for, the work is only slower.
                let _ = std::thread::Builder::new().spawn_scoped(scope, || schedule.work());
            }
            schedule.work();
        });
        let results = schedule.results.into_iter().map(OnceLock::into_inner);
        results.map(|result| result.expect("the workers end only when every task has")).collect()
    }
}

fn identity(problem: &Problem) -> usize {
    std::ptr::from_ref(problem).addr()
}

/// Counts a task as being built for as long as it lives, so that not even a panic leaves the other
/// workers waiting for it.
struct Planning<'s, 'a>(&'s Schedule<'a>);

impl Drop for Planning<'_, '_> {
    fn drop(&mut self) {
        lock(&self.0.queue).planning -= 1;
        self.0.planned.notify_all();
    }
}

impl<'a> Schedule<'a> {
    fn work(&self) {
        while let Some(work) = self.next() {
            match work {
                Work::Plan(task) => self.plan(task),
                Work::Step(open, step) => self.step(&open, step),
            }
        }
    }

    /// Builds keep a little ahead of the runs, so that the last build is not left to run alone.
    fn next(&self) -> Option<Work<'a>> {
        let mut queue = lock(&self.queue);
        loop {
            let ahead = queue.planning + queue.open.len();
            let wanted = queue.open.is_empty() || ahead < self.engine.options.jobs;
            if wanted && queue.next_task < self.tasks.len() {
                queue.planning += 1;
                queue.next_task += 1;
                return Some(Work::Plan(queue.next_task - 1));
            }
            if let Some((open, step)) = queue.open.pop_front() {
                if step + 1 < open.plan.steps() {
                    queue.open.push_front((Arc::clone(&open), step + 1));
                }
                return Some(Work::Step(open, step));
            }
            if queue.planning == 0 {
                return None;
            }
            queue = self.planned.wait(queue).unwrap_or_else(PoisonError::into_inner);
        }
    }

    fn plan(&self, at: usize) {
        let _planning = Planning(self);
        let _shared = self.machine.read();
        let task = &self.tasks[at];
        (self.on_event)(Event::Began(task));
        let tests = &self.tests[&identity(task.problem)];
        let result = match self.engine.plan(task, tests, self.explainer) {
            Ok(plan) if plan.steps() > 0 => {
                let open = Open { task: at, untaken: AtomicUsize::new(plan.steps()), plan };
                return lock(&self.queue).open.push_back((Arc::new(open), 0));
            }
            Ok(plan) => plan.finish(),
            Err(result) => *result,
        };
        self.results[at].get_or_init(|| result);
        (self.on_event)(Event::Advanced(task.problem.cases.len()));
    }

    fn step(&self, open: &Open<'a>, step: usize) {
        let shared = self.machine.read();
        let taken = open.plan.take(step, false);
        drop(shared);
        if taken == Step::Close {
            let _alone = self.machine.write();
            open.plan.take(step, true);
        }
        (self.on_event)(Event::Advanced(1));
        if open.untaken.fetch_sub(1, Ordering::AcqRel) == 1 {
            let _shared = self.machine.read();
            self.results[open.task].get_or_init(|| open.plan.finish());
        }
    }
}
