//! One row, and the arithmetic on pairs of rows.

use super::{Scalar, Values};
use crate::with_values;

/// One row, borrowed from [`Rows`](crate::Rows) or from the caller.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Row<'a> {
    /// Every feature's value.
    Dense(Values<'a>),
    /// Some features' values; the others are zero.
    Sparse {
        /// The features that are listed, in ascending order.
        indices: &'a [u32],
        /// Their values.
        values: Values<'a>,
    },
}

impl<'a> Row<'a> {
    /// The stored values, without their feature indices.
    #[inline(always)]
    pub fn values(self) -> Values<'a> {
        match self {
            Row::Dense(values) | Row::Sparse { values, .. } => values,
        }
    }

    /// The stored values with their feature indices, in ascending order.
    #[inline]
    pub fn entries(self) -> impl Iterator<Item = (usize, f64)> + Clone + 'a {
        Entries { row: self, position: 0 }
    }

    /// The entries that are not zero: the same for both layouts of a row.
    #[inline]
    pub fn nonzeros(self) -> impl Iterator<Item = (usize, f64)> + Clone + 'a {
        self.entries().filter(|&(_, value)| value != 0.0)
    }

    /// The value of one feature.
    #[inline]
    pub fn get(self, feature: usize) -> f64 {
        let position = match self {
            Row::Dense(_) => Some(feature),
            Row::Sparse { indices, .. } => {
                indices.binary_search_by(|&index| (index as usize).cmp(&feature)).ok()
            }
        };
        position.and_then(|position| self.values().get(position)).unwrap_or(0.0)
    }

    /// Writes the first `dense.len()` features into `dense`.
    pub fn write_to(self, dense: &mut [f64]) {
        match self {
            Row::Dense(values) if values.len() == dense.len() => with_values!(values, |values| {
                dense.iter_mut().zip(values).for_each(|(output, value)| *output = value.widen());
            }),
            _ => {
                dense.fill(0.0);
                let width = dense.len();
                let entries = self.entries().filter(|&(feature, _)| feature < width);
                entries.for_each(|(feature, value)| dense[feature] = value);
            }
        }
    }

    /// The first `feature_count` values.
    pub fn to_vec(self, feature_count: usize) -> Vec<f64> {
        let mut dense = vec![0.0; feature_count];
        self.write_to(&mut dense);
        dense
    }

    /// The inner product, summed in feature order.
    pub fn dot(self, other: Row<'_>) -> f64 {
        self.sum_pairs(other, |a, b| a * b)
    }

    /// The squared Euclidean distance, summed in feature order, so that both layouts agree exactly.
    pub fn squared_distance(self, other: Row<'_>) -> f64 {
        self.sum_pairs(other, |a, b| (a - b) * (a - b))
    }

    /// The Manhattan distance, summed in feature order.
    pub fn manhattan_distance(self, other: Row<'_>) -> f64 {
        self.sum_pairs(other, |a, b| (a - b).abs())
    }

    /// A hash of the non-zero entries. It is the same in every layout, precision and release.
    pub fn compute_hash(self) -> u64 {
        /// 2⁶⁴ divided by the golden ratio.
        const MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;
        // A folded multiplication mixes each entry. Their sum pipelines, unlike a sequential hasher.
        let add_entry = |hash: u64, (feature, value): (usize, f64)| {
            let key = (feature as u64 + 1).wrapping_mul(MULTIPLIER) ^ value.to_bits();
            let product = u128::from(key) * u128::from(MULTIPLIER);
            let term = product as u64 ^ (product >> 64) as u64;
            hash.wrapping_add(std::hint::select_unpredictable(value == 0.0, 0, term))
        };
        self.entries().fold(0, add_entry)
    }

    /// Whether both rows have the same features, whatever their layouts.
    pub fn has_same_values(self, other: Row<'_>) -> bool {
        self == other || self.nonzeros().eq(other.nonzeros())
    }

    fn sum_pairs(self, other: Row<'_>, term: impl Fn(f64, f64) -> f64) -> f64 {
        if let (Row::Dense(a), Row::Dense(b)) = (self, other)
            && a.len() == b.len()
        {
            return with_values!(a, |a| with_values!(b, |b| {
                a.iter().zip(b).fold(0.0, |sum, (a, b)| sum + term(a.widen(), b.widen()))
            }));
        }
        let mut others = other.entries().peekable();
        let mut sum = 0.0;
        for (feature, value) in self.entries() {
            while let Some((_, unmatched)) = others.next_if(|&(index, _)| index < feature) {
                sum += term(0.0, unmatched);
            }
            let matched = others.next_if(|&(index, _)| index == feature);
            sum += term(value, matched.map_or(0.0, |(_, value)| value));
        }
        others.fold(sum, |sum, (_, unmatched)| sum + term(0.0, unmatched))
    }
}

/// The iterator of [`Row::entries`].
#[derive(Clone)]
struct Entries<'a> {
    row: Row<'a>,
    position: usize,
}

impl Iterator for Entries<'_> {
    type Item = (usize, f64);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let value = self.row.values().get(self.position)?;
        let feature = match self.row {
            Row::Dense(_) => self.position,
            Row::Sparse { indices, .. } => *indices.get(self.position)? as usize,
        };
        self.position += 1;
        Some((feature, value))
    }

    /// One loop for each layout and precision.
    #[inline]
    fn fold<B, F: FnMut(B, Self::Item) -> B>(self, initial: B, step: F) -> B {
        with_values!(self.row.values(), |values| {
            let values = values[self.position..].iter().map(|value| value.widen());
            match self.row {
                Row::Dense(_) => (self.position..).zip(values).fold(initial, step),
                Row::Sparse { indices, .. } => {
                    let features = indices[self.position..].iter().map(|&index| index as usize);
                    features.zip(values).fold(initial, step)
                }
            }
        })
    }
}

impl<'a, T: Scalar> From<&'a [T]> for Row<'a> {
    #[inline(always)]
    fn from(values: &'a [T]) -> Self {
        Row::Dense(values.into())
    }
}

impl<'a, T: Scalar, const N: usize> From<&'a [T; N]> for Row<'a> {
    fn from(values: &'a [T; N]) -> Self {
        values.as_slice().into()
    }
}

impl<'a, T: Scalar> From<&'a Vec<T>> for Row<'a> {
    fn from(values: &'a Vec<T>) -> Self {
        values.as_slice().into()
    }
}
