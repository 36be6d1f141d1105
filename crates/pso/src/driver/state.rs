//! The state machine of ask and tell.

use std::slice;

use super::batch::Batch;
use super::search::Search;
use super::stopwatch::Stopwatch;
use super::trial::{Origin, PendingTrials, Trial};
use crate::context::Context;
use crate::error::Error;
use crate::progress::Stop;

/// Runs the algorithm `S` on evaluations of type `E`. This is all that a checkpoint holds.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Driver<S, E> {
    pub(crate) search: S,
    pub(crate) context: Context,
    pub(crate) stop: Option<Stop>,
    #[cfg_attr(feature = "serde", serde(with = "super::checkpoint::BatchFormat"))]
    batch: Batch,
    /// The number of positions in the current generation. The budget may leave fewer in `batch`.
    generation_size: usize,
    /// The results of the current generation, if they are not told all at once, with their indices.
    partial_results: Vec<(usize, E)>,
    pending: PendingTrials,
    stalled_generations: u64,
    stopwatch: Stopwatch,
}

impl<S: Search<E>, E> Driver<S, E> {
    /// `starting_points` are the points of the leading positions of the first generation.
    pub(crate) fn new(search: S, context: Context, starting_points: &[Vec<f64>]) -> Self {
        let axis_count = context.space.axis_count();
        let mut driver = Self {
            search,
            context,
            stop: None,
            batch: Batch { axis_count, points: Vec::new(), cutoffs: Vec::new(), issued_count: 0 },
            generation_size: 0,
            partial_results: Vec::new(),
            pending: PendingTrials::default(),
            stalled_generations: 0,
            stopwatch: Stopwatch::start(),
        };
        driver.fill_batch(starting_points);
        driver
    }

    pub(crate) fn ask(&self) -> Option<&Batch> {
        (self.stop.is_none() && self.batch.len() > 0).then_some(&self.batch)
    }

    pub(crate) fn tell(&mut self, evaluations: Vec<E>) -> Result<(), Error> {
        if let Some(stop) = self.stop {
            return Err(Error::Stopped(stop));
        }
        let expected = self.batch.len();
        let found = evaluations.len();
        if found != expected {
            return Err(Error::BatchLength { expected, found });
        }
        if evaluations.is_empty() {
            return Ok(());
        }
        self.search.validate(&evaluations)?;
        self.context.progress.evaluations += found as u64;
        self.search.record(self.batch.as_flat(), &evaluations, &mut self.context);

        let first_index = self.batch.issued_count;
        self.batch.issued_count += found;
        if first_index == 0 {
            self.complete_generation(&evaluations);
        } else {
            self.store_partial_results((first_index..).zip(evaluations));
        }
        Ok(())
    }

    /// Issues the next candidate of the generation, or an extra one if all of those are issued.
    pub(crate) fn ask_one(&mut self) -> Option<Trial> {
        if let Some(batch) = self.ask() {
            let point = batch.get_candidate(0).to_vec();
            let origin = Origin::Batch(batch.issued_count);
            self.batch.issued_count += 1;
            return Some(self.pending.issue(point, origin));
        }
        let is_single_point = self.context.space.dimension_count() == 0;
        if self.stop.is_some() || self.count_unissued_evaluations() == 0 || is_single_point {
            return None;
        }
        let mut position = self.search.propose_extra(&mut self.context);
        let mut point = Vec::new();
        self.context.space.decode(&position, &mut point);
        self.context.enforce_linear_constraints(&mut point, &mut position);
        Some(self.pending.issue(point, Origin::Extra(position)))
    }

    pub(crate) fn tell_one(&mut self, id: u64, evaluation: E) -> Result<(), Error> {
        let evaluations = slice::from_ref(&evaluation);
        self.search.validate(evaluations)?;
        let (trial, origin) = self.pending.remove(id)?;
        self.context.progress.evaluations += 1;
        self.search.record(&trial.point, evaluations, &mut self.context);
        match origin {
            Origin::Batch(index) => self.store_partial_results([(index, evaluation)]),
            Origin::Extra(position) => {
                self.search.observe_extra(&position, &evaluation, &self.context);
                self.update_stop_reason();
            }
        }
        Ok(())
    }

    pub(crate) fn iter_pending_trials(&self) -> impl ExactSizeIterator<Item = &Trial> {
        self.pending.iter()
    }

    fn store_partial_results(&mut self, results: impl IntoIterator<Item = (usize, E)>) {
        self.partial_results.extend(results);
        if self.partial_results.len() < self.batch.cutoffs.len() {
            return self.update_stop_reason();
        }
        self.partial_results.sort_by_key(|&(index, _)| index);
        let evaluations: Vec<E> = self.partial_results.drain(..).map(|result| result.1).collect();
        self.complete_generation(&evaluations);
    }

    fn complete_generation(&mut self, evaluations: &[E]) {
        self.context.progress.generations += 1;
        self.stalled_generations = self.search.finish_generation(&self.context);
        self.update_stop_reason();
        // A truncated generation is the last, although extra trials may still be pending.
        if self.stop.is_none() && evaluations.len() == self.generation_size {
            self.search.advance(evaluations, &mut self.context);
            self.fill_batch(&[]);
        }
    }

    fn update_stop_reason(&mut self) {
        let Context { space, limits, progress, goal, .. } = &self.context;
        let elapsed = limits.time.map(|_| self.stopwatch.read_elapsed()).unwrap_or_default();
        let reason = match space.dimension_count() {
            0 => Some(Stop::SinglePoint),
            _ => limits.find_stop_reason(progress, *goal, self.stalled_generations, elapsed),
        };
        self.stop = self.stop.or(reason);
    }

    fn count_unissued_evaluations(&self) -> u64 {
        let issued = self.context.progress.evaluations + self.pending.len() as u64;
        self.context.limits.evaluations.map_or(u64::MAX, |limit| limit - issued)
    }

    /// Decodes the generation into the batch, truncated to the remaining budget.
    fn fill_batch(&mut self, starting_points: &[Vec<f64>]) {
        let max_count = self.count_unissued_evaluations();
        let Self { search, context, batch, .. } = self;
        let dimension_count = context.space.dimension_count();
        let positions = search.positions_mut();
        self.generation_size = positions.len().checked_div(dimension_count).unwrap_or(1);
        let count = max_count.min(self.generation_size as u64) as usize;

        batch.issued_count = 0;
        batch.points.clear();
        for index in 0..count {
            let position = &mut positions[index * dimension_count..][..dimension_count];
            // Encoding and decoding a starting point could change its last digit.
            if let Some(point) = starting_points.get(index)
                && context.satisfies_linear_constraints(point)
            {
                batch.points.extend(point);
                continue;
            }
            context.space.decode(position, &mut batch.points);
            let point = &mut batch.points[index * batch.axis_count..];
            context.enforce_linear_constraints(point, position);
        }

        batch.cutoffs.clear();
        search.append_cutoffs(&mut batch.cutoffs);
        batch.cutoffs.resize(count, f64::INFINITY);
        batch.cutoffs.iter_mut().for_each(|cutoff| *cutoff = context.goal.apply_sign(*cutoff));
    }
}
