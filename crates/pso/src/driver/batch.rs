//! The candidates of one generation.

use std::ops::Deref;

#[cfg(feature = "rayon")]
use rayon::prelude::*;

/// One generation of candidates. They are independent, so they can be evaluated in any order or in
/// parallel. A batch is never empty, and its length can change between generations.
#[derive(Clone, Debug, PartialEq)]
pub struct Batch {
    pub(super) axis_count: usize,
    pub(super) points: Vec<f64>,
    pub(super) cutoffs: Vec<f64>,
    /// The number of leading candidates that are already issued, and no longer part of the batch.
    pub(super) issued_count: usize,
}

impl Batch {
    /// The number of candidates.
    #[expect(clippy::len_without_is_empty, reason = "a batch is never empty")]
    pub fn len(&self) -> usize {
        self.cutoffs.len() - self.issued_count
    }

    /// The candidates, in the order in which `tell` expects their costs.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Candidate<'_>> + Clone {
        (0..self.len()).map(|index| self.get_candidate(index))
    }

    /// The candidates, as a rayon iterator.
    #[cfg(feature = "rayon")]
    pub fn par_iter(&self) -> impl IndexedParallelIterator<Item = Candidate<'_>> {
        (0..self.len()).into_par_iter().map(|index| self.get_candidate(index))
    }

    /// The points as a row-major matrix, with a row for each candidate.
    pub fn as_flat(&self) -> &[f64] {
        &self.points[self.issued_count * self.axis_count..]
    }

    pub(super) fn get_candidate(&self, index: usize) -> Candidate<'_> {
        let index = self.issued_count + index;
        let point = &self.points[index * self.axis_count..][..self.axis_count];
        Candidate { point, to_beat: self.cutoffs[index] }
    }
}

/// A point to evaluate. It dereferences to its coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidate<'a> {
    /// One coordinate for each axis, always finite and within its bounds.
    pub point: &'a [f64],
    /// The cutoff: the cost that this point must improve on to affect the search.
    ///
    /// Once an objective knows that its cost is no better, it may stop early and return this value
    /// or any worse one, and the search continues exactly as with the true cost. When the true cost
    /// is always needed, this is infinite (negative, when maximising).
    pub to_beat: f64,
}

impl Deref for Candidate<'_> {
    type Target = [f64];

    fn deref(&self) -> &[f64] {
        self.point
    }
}
