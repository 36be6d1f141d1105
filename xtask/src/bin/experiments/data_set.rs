//! The paper's four data sets, and their splits.

use std::path::Path;

use anyhow::{Result, bail};
use rand::RngExt;
use rand::seq::index::sample;
use widemargin::Rows;
use widemargin::data::table::{Labelled, Roles, Schema, Targets};
use widemargin::data::{folds::holdout, seeded_rng};

const TEST_FRACTION: f64 = 0.2;

/// Rows, each with the index of its class.
pub(crate) struct LabelledRows {
    pub(crate) rows: Rows<'static>,
    pub(crate) labels: Vec<u32>,
    pub(crate) weights: Vec<f64>,
}

impl LabelledRows {
    pub(crate) fn new(rows: Rows<'static>, labels: Vec<u32>) -> Self {
        Self { weights: vec![1.0; labels.len()], rows, labels }
    }

    pub(crate) fn len(&self) -> usize {
        self.labels.len()
    }

    /// The rows at `indices`, each with a weight of 1.
    pub(crate) fn select_rows(&self, indices: &[usize]) -> Self {
        let labels = indices.iter().map(|&index| self.labels[index]).collect();
        Self::new(self.rows.select(indices), labels)
    }

    pub(crate) fn compute_accuracy(&self, predictions: &[u32]) -> f64 {
        let pairs = self.labels.iter().zip(predictions);
        let correct_count = pairs.filter(|(label, prediction)| label == prediction).count();
        correct_count as f64 / self.len() as f64
    }

    /// Moves a random `fraction` of the rows to another class, and returns a mask of those rows.
    pub(crate) fn flip_labels(
        &mut self,
        fraction: f64,
        class_count: usize,
        seed: u64,
    ) -> Vec<bool> {
        let mut rng = seeded_rng(seed);
        let class_count = class_count as u32;
        let flip_count = (fraction * self.len() as f64).round() as usize;
        let mut is_flipped = vec![false; self.len()];
        for row in sample(&mut rng, self.len(), flip_count) {
            self.labels[row] = (self.labels[row] + rng.random_range(1..class_count)) % class_count;
            is_flipped[row] = true;
        }
        is_flipped
    }
}

pub(crate) struct Split {
    pub(crate) train: LabelledRows,
    pub(crate) test: LabelledRows,
}

pub(crate) struct DataSet {
    pub(crate) name: String,
    pub(crate) data: LabelledRows,
    pub(crate) class_count: usize,
}

impl DataSet {
    pub(crate) fn load(directory: &Path, name: &str) -> Result<Self> {
        let table = widemargin::io::read(directory.join(name.to_lowercase() + ".csv.gz"))?;
        let labelled = Labelled::new(&table, &Roles::default())?;
        let schema = Schema::fit(&table, &labelled, &labelled.rows)?;
        let rows = schema.encode_owned(table, &labelled.rows)?.rows;
        let Targets::Classes { classes, indices: labels } = labelled.targets else {
            bail!("the target of {name} is not a class");
        };
        let data = LabelledRows::new(rows, labels);
        Ok(Self { name: name.into(), data, class_count: classes.len() })
    }

    /// Returns a stratified sample of about `max_row_count` rows, or all rows if there are fewer.
    pub(crate) fn subsample_rows(&self, max_row_count: usize) -> Result<Self> {
        let dropped_fraction = (1.0 - max_row_count as f64 / self.data.len() as f64).max(0.0);
        let indices = holdout(&self.data.labels, None, dropped_fraction, 0)?.train;
        let suffix = if dropped_fraction > 0.0 { " sample" } else { "" };
        Ok(Self {
            name: format!("{}{suffix}", self.name),
            data: self.data.select_rows(&indices),
            class_count: self.class_count,
        })
    }

    /// Returns a stratified 4:1 split.
    pub(crate) fn split_rows(&self, seed: u64) -> Result<Split> {
        let indices = holdout(&self.data.labels, None, TEST_FRACTION, seed)?;
        let train = self.data.select_rows(&indices.train);
        let test = self.data.select_rows(&indices.test);
        Ok(Split { train, test })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flip_labels_changes_exactly_the_masked_rows() {
        let original: Vec<u32> = (0..200).map(|row| row % 3).collect();
        let rows = Rows::dense(vec![0.0; 200], 1).unwrap();
        let mut data = LabelledRows::new(rows, original.clone());
        let is_flipped = data.flip_labels(0.1, 3, 0);
        let is_changed = original.iter().zip(&data.labels).map(|(before, after)| before != after);
        assert_eq!(Vec::from_iter(is_changed), is_flipped);
        assert_eq!(data.compute_accuracy(&original), 0.9);
        assert!(data.labels.iter().all(|&label| label < 3));
    }
}
