//! How many messages stand in each state.

use std::fmt;
use std::ops::{Index, IndexMut};

use serde_json::Value;

use super::journal::State;

#[derive(Default, Clone, Copy)]
pub(crate) struct Counts([usize; State::ALL.len()]);

impl Counts {
    pub(crate) fn total(&self) -> usize {
        self.0.iter().sum()
    }

    pub(crate) fn json(&self) -> Value {
        let states = State::ALL.map(|state| (state.name(), self[state]));
        [("total", self.total())].into_iter().chain(states).collect()
    }
}

impl Index<State> for Counts {
    type Output = usize;

    fn index(&self, state: State) -> &usize {
        &self.0[state as usize]
    }
}

impl IndexMut<State> for Counts {
    fn index_mut(&mut self, state: State) -> &mut usize {
        &mut self.0[state as usize]
    }
}

impl FromIterator<State> for Counts {
    fn from_iter<I: IntoIterator<Item = State>>(states: I) -> Self {
        let mut counts = Self::default();
        states.into_iter().for_each(|state| counts[state] += 1);
        counts
    }
}

/// `7 of 10 sent, 3 pending`.
impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} sent", self[State::Sent], self.total())?;
        let mut others = State::ALL.into_iter().filter(|&state| state != State::Sent && self[state] > 0);
        others.try_for_each(|state| write!(f, ", {} {}", self[state], state.name()))
    }
}
