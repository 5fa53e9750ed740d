//! A student's total. The gradebook, the upload, the feedback and the term all take it from here.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Lateness;
use crate::model::Assignment;
use crate::units::Points;

/// What one student gets for all the problems that were graded.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Grade {
    /// The sum of the problems' scores, or none while one is missing. Where some problems are
    /// excused, the sum of the others is scaled up to `possible`.
    pub earned: Option<Points>,
    pub possible: Points,
    /// For lateness, or none while a person must decide how late the work is.
    pub penalty: Option<Points>,
    pub total: Option<Points>,
    /// Every problem is excused, so there is no total to wait for.
    pub excused: bool,
}

impl Grade {
    /// The grade that has no penalty and no excusal.
    pub fn plain(earned: Option<Points>, possible: Points) -> Self {
        Self { earned, possible, penalty: Some(Points::ZERO), total: earned, excused: false }
    }

    /// Whether a free day could be of any use.
    pub fn may_earn(&self) -> bool {
        !self.excused && self.earned != Some(Points::ZERO)
    }

    /// The grade with the penalty for `lateness`, in place of any that it had.
    pub fn penalised(self, assignment: Option<&Assignment>, lateness: Option<&Lateness>) -> Self {
        let unpenalised = Self { penalty: Some(Points::ZERO), total: self.earned, ..self };
        let Some((assignment, lateness)) = assignment.zip(lateness) else { return unpenalised };
        let Some(policy) = assignment.late.filter(|_| !self.excused) else { return unpenalised };
        let Some(days) = lateness.days else { return Self { penalty: None, total: None, ..self } };
        if assignment.is_too_late(days) {
            return Self { penalty: Some(self.possible), total: Some(Points::ZERO), ..self };
        }
        let penalty = policy.per_day.cost(days.saturating_sub(lateness.free_days), self.possible);
        let total = self.earned.map(|earned| (earned - penalty).within(earned));
        Self { penalty: Some(penalty), total, ..self }
    }

    /// Whether there is a total, or none is wanted.
    pub fn is_settled(&self) -> bool {
        self.total.is_some() || self.excused
    }

    /// The total as a table has it: a number, `EX`, or nothing.
    pub fn cell(&self) -> String {
        match self.total {
            Some(total) => total.to_string(),
            None => if self.excused { "EX" } else { "" }.into(),
        }
    }
}
