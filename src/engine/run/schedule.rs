//! Spreads builds and cases over the workers, so that none idles while there is work.

use std::collections::{BTreeMap, VecDeque};
use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError, RwLock};

use super::budget::Budget;
use super::case_loader::CaseLoader;
use super::diagnosis::Explain;
use super::task::{Judgement, OpenTask, Prepared, Task, TaskRun};
use super::twins::{Role, Twins};
use crate::engine::Engine;
use crate::engine::once::lock;
use crate::error::Result;
use crate::parallel;
use crate::verdict::Verdict;

/// News of how far judging has come, for a progress bar.
pub enum Progress {
    /// The program with this index is about to be built.
    Began(usize),
    /// This many more of all the programs' cases are dealt with.
    Advanced(usize),
}

/// A task that is built, and has steps left.
struct ActiveTask<'a> {
    task: usize,
    run: Box<TaskRun<'a>>,
    unfinished_steps: AtomicUsize,
}

enum Work<'a> {
    /// Prepare the task with this index.
    Prepare(usize),
    Step(Arc<ActiveTask<'a>>, usize),
}

#[derive(Default)]
struct Queue<'a> {
    next_task: usize,
    /// The tasks that waited for a twin in vain, and are now to be judged themselves.
    orphans: Vec<usize>,
    /// How many tasks are being built, each of which may yet bring steps.
    preparing: usize,
    /// The built tasks, each with its next step to hand out.
    active: VecDeque<(Arc<ActiveTask<'a>>, usize)>,
    /// Under a deadline, the steps that are likely to time out wait here.
    waiting: BTreeMap<Turn, Arc<ActiveTask<'a>>>,
}

/// The place in line of a step that waits. By this order, groups and tasks take turns.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    /// How often the step's group has timed out.
    timeouts: usize,
    step: usize,
    task: usize,
}

impl<'a> Queue<'a> {
    /// A step whose group has timed out again while it waited goes back in line.
    fn next_waiting(&mut self) -> Option<Work<'a>> {
        loop {
            let (turn, active) = self.waiting.pop_first()?;
            match active.run.expected_timeout(turn.step).filter(|&now| now > turn.timeouts) {
                Some(timeouts) => self.waiting.insert(Turn { timeouts, ..turn }, active),
                None => return Some(Work::Step(active, turn.step)),
            };
        }
    }
}

struct Schedule<'a> {
    engine: &'a Engine,
    tasks: &'a [Task<'a>],
    /// Each problem's cases, once however many tasks share it.
    loaders: &'a [CaseLoader<'a>],
    explainer: Option<&'a dyn Explain>,
    on_progress: &'a (dyn Fn(Progress) + Sync),
    budget: Option<Budget>,
    queue: Mutex<Queue<'a>>,
    prepared: Condvar,
    /// All work holds this shared, and the retry of a step holds it alone.
    machine: RwLock<()>,
    twins: Mutex<Twins>,
    judgements: Vec<OnceLock<Result<Judgement>>>,
}

/// Judges each task, and returns the results in their order. An error concerns its task alone.
pub fn judge(
    engine: &Engine,
    tasks: &[Task<'_>],
    explainer: Option<&dyn Explain>,
    on_progress: &(dyn Fn(Progress) + Sync),
) -> Vec<Result<Judgement>> {
    engine.builder.build_ahead(&Vec::from_iter(tasks.iter().map(|it| (it.problem, it.program))));
    let mut loaders: Vec<CaseLoader<'_>> = Vec::new();
    for task in tasks {
        if !loaders.iter().any(|loader| ptr::eq(loader.problem, task.problem)) {
            loaders.push(CaseLoader::new(&engine.host.cache, task.problem));
        }
    }
    let schedule = Schedule {
        engine,
        tasks,
        loaders: &loaders,
        explainer,
        on_progress,
        budget: engine.host.options.deadline.map(Budget::new),
        queue: Mutex::default(),
        prepared: Condvar::new(),
        machine: RwLock::new(()),
        twins: Mutex::default(),
        judgements: tasks.iter().map(|_| OnceLock::new()).collect(),
    };
    let useful_workers = tasks.iter().map(|task| task.problem.cases.len().max(1)).sum();
    parallel::on_threads(engine.host.options.jobs.min(useful_workers), || schedule.work());
    let judgements = schedule.judgements.into_iter().map(OnceLock::into_inner);
    judgements.map(|it| it.expect("the workers end only when every task has")).collect()
}

/// Counts a task as being built for as long as it lives, so that not even a panic leaves the other
/// workers waiting for it.
struct Preparing<'s, 'a>(&'s Schedule<'a>);

impl Drop for Preparing<'_, '_> {
    fn drop(&mut self) {
        lock(&self.0.queue).preparing -= 1;
        self.0.prepared.notify_all();
    }
}

impl<'a> Schedule<'a> {
    fn work(&self) {
        while let Some(work) = self.next() {
            match work {
                Work::Prepare(task) => self.prepare(task),
                Work::Step(active, step) => self.step(&active, step),
            }
        }
    }

    /// Builds keep a little ahead of the runs, so that the last build is not left to run alone.
    fn next(&self) -> Option<Work<'a>> {
        let mut queue = lock(&self.queue);
        loop {
            if let Some(task) = queue.orphans.pop() {
                queue.preparing += 1;
                return Some(Work::Prepare(task));
            }
            let ahead = queue.preparing + queue.active.len();
            let wanted = queue.active.is_empty() || ahead < self.engine.host.options.jobs;
            if wanted && queue.next_task < self.tasks.len() {
                queue.preparing += 1;
                queue.next_task += 1;
                return Some(Work::Prepare(queue.next_task - 1));
            }
            if let Some((active, step)) = queue.active.pop_front() {
                if step + 1 < active.run.steps() {
                    queue.active.push_front((Arc::clone(&active), step + 1));
                }
                match self.budget.as_ref().and_then(|_| active.run.expected_timeout(step)) {
                    Some(timeouts) => {
                        queue.waiting.insert(Turn { timeouts, step, task: active.task }, active)
                    }
                    None => return Some(Work::Step(active, step)),
                };
                continue;
            }
            if queue.preparing == 0 {
                return queue.next_waiting();
            }
            queue = self.prepared.wait(queue).unwrap_or_else(PoisonError::into_inner);
        }
    }

    fn prepare(&self, index: usize) {
        let _preparing = Preparing(self);
        let _shared = self.machine.read();
        let task = self.tasks[index];
        (self.on_progress)(Progress::Began(index));
        let cases = self.loaders.iter().find(|loader| ptr::eq(loader.problem, task.problem));
        let cases = cases.expect("every problem has a loader");
        let open = OpenTask::new(self.engine, task, cases, self.explainer);
        if let Some(identity) = open.as_ref().ok().and_then(OpenTask::identity) {
            let role = lock(&self.twins).join(identity, index);
            match role {
                Role::Leads => {}
                Role::Waits => return,
                Role::Copies(leader) => return self.copy(leader, index),
            }
        }
        let judgement = match open.and_then(OpenTask::prepare) {
            Ok(Prepared::ToRun(run)) if run.steps() > 0 => {
                let active = ActiveTask { task: index, unfinished_steps: run.steps().into(), run };
                return lock(&self.queue).active.push_back((Arc::new(active), 0));
            }
            Ok(Prepared::ToRun(run)) => Ok(run.finish()),
            Ok(Prepared::Done(judgement)) => Ok(judgement),
            Err(error) => Err(error),
        };
        (self.on_progress)(Progress::Advanced(task.problem.cases.len()));
        self.conclude(index, judgement);
    }

    /// Takes a step, and then those of identical cases that have waited for it.
    fn step(&self, active: &ActiveTask<'a>, step: usize) {
        let mut steps = VecDeque::from([step]);
        while let Some(step) = steps.pop_front() {
            let shared = self.machine.read();
            if !active.run.claim(step) {
                continue;
            }
            let retry = active.run.take(step, None, self.budget.as_ref());
            drop(shared);
            if retry.is_some() {
                let _alone = self.machine.write();
                active.run.take(step, retry, self.budget.as_ref());
            }
            steps.extend(active.run.release(step));
        }
        (self.on_progress)(Progress::Advanced(1));
        if active.unfinished_steps.fetch_sub(1, Ordering::AcqRel) == 1 {
            let _shared = self.machine.read();
            self.conclude(active.task, Ok(active.run.finish()));
        }
    }

    /// Gives a task and its twins their `judgement`. A fault is not passed on, since it may lie in
    /// the task's own files, and name them.
    fn conclude(&self, index: usize, judgement: Result<Judgement>) {
        let is_fault = |it: &Judgement| it.score.as_ref().is_ok_and(|it| it.verdict == Verdict::Je);
        let is_sound = judgement.as_ref().is_ok_and(|it| !is_fault(it));
        self.judgements[index].get_or_init(|| judgement);
        let waiting = lock(&self.twins).end(index, is_sound);
        match is_sound {
            true => waiting.into_iter().for_each(|twin| self.copy(index, twin)),
            false => lock(&self.queue).orphans.extend(waiting),
        }
    }

    fn copy(&self, leader: usize, twin: usize) {
        self.judgements[twin].get_or_init(|| self.judgements[leader].wait().clone());
        (self.on_progress)(Progress::Advanced(self.tasks[twin].problem.cases.len()));
    }
}
