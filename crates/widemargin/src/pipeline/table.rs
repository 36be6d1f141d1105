//! A table with its targets and schema.

use std::collections::HashMap;

use widemargin_data::table::{
    Labelled, Location, Note, Roles, Schema, SplitColumn, Table, TableError, TableErrorKind,
    Targets,
};
use widemargin_prune::Selection;

use super::Pipeline;
use crate::dataset::{gather, gather_targets};
use crate::preprocess::{Preprocessor, PruningMethod};
use crate::{Dataset, Error, SplitKind};

/// A table with its targets, and the schema that turns its columns into features.
///
/// ```
/// # #[cfg(feature = "io")] {
/// use widemargin::data::table::Roles;
/// use widemargin::{LabelledTable, Pipeline, io};
///
/// let line = |age| format!("{age},{}\n", if age < 40 { "young" } else { "old" });
/// let file = format!("age,label\n{}", (0..100).map(|i| line(i * 7 % 80)).collect::<String>());
/// let table = io::Reader::new("ages.csv", std::io::Cursor::new(file), &Default::default())?.read()?;
///
/// let fit = Pipeline::new().fit_table(LabelledTable::new(table, &Roles::default())?, 0.2)?;
/// let holdout = fit.holdout.unwrap();
/// assert!(holdout.model.evaluate(&holdout.data)?.score() > 0.9);
/// assert_eq!((holdout.model.training().row_count, fit.model.training().row_count), (80, 100));
/// # }
/// # Ok::<(), widemargin::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct LabelledTable {
    table: Table,
    labelled: Labelled,
    schema: Schema,
    notes: Vec<Note>,
    /// The notes that [`refit_schema`](Self::refit_schema) may change.
    provisional_notes: Vec<Note>,
}

impl LabelledTable {
    /// A table to train on. The schema is fitted to all of its rows that have a target.
    pub fn new(table: Table, roles: &Roles) -> Result<Self, Error> {
        let labelled = Labelled::new(&table, roles)?;
        let schema = Schema::fit(&table, &labelled, &labelled.rows)?;
        let all_notes = [table.notes(), &labelled.notes, schema.notes()].concat();
        let (provisional_notes, notes) = all_notes.into_iter().partition(Note::depends_on_targets);
        Ok(Self { table, labelled, schema, notes, provisional_notes })
    }

    /// A table on which to score a model that has this schema.
    pub fn matching(table: Table, schema: &Schema) -> Result<Self, Error> {
        let labelled = schema.labelled(&table)?;
        if labelled.rows.is_empty() {
            let location = Location::file(table.source()).column(schema.target());
            return Err(TableError::new(location, TableErrorKind::NoTargets).into());
        }
        let notes = [table.notes(), &labelled.notes].concat();
        Ok(Self { table, labelled, schema: schema.clone(), notes, provisional_notes: Vec::new() })
    }

    /// How the columns become features.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The table's rows that have a target, in the order of the [`encode`](Self::encode)d ones.
    pub fn rows(&self) -> &[usize] {
        &self.labelled.rows
    }

    /// Their targets.
    pub fn targets(&self) -> &Targets {
        &self.labelled.targets
    }

    /// What was skipped, merged or left out.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The column that a split of this kind follows, and whether it was detected or given.
    pub fn get_split_column(&self, kind: SplitKind) -> Option<&SplitColumn> {
        match kind {
            SplitKind::Group => self.labelled.group_column.as_ref(),
            SplitKind::Time => self.labelled.time_column.as_ref(),
            _ => None,
        }
    }

    /// The rows as numbers, in the table's own memory where they fit, and notes on the dates
    /// that were left out, and on the missing values and unseen categories that were met.
    pub fn encode(self) -> Result<(Dataset<'static>, Vec<Note>), Error> {
        let Labelled { rows, targets, weights, groups, times, .. } = self.labelled;
        let encoded = self.schema.encode_owned(self.table, &rows)?;
        let data = Dataset::new(encoded.rows, targets)?
            .weighted(weights)?
            .grouped(groups)?
            .timed(times)?;
        Ok((data, [self.provisional_notes, encoded.notes].concat()))
    }

    /// Gives the schema the date features of `scored`, which was fitted to some of the rows.
    pub(super) fn refit_schema(self, scored: &Schema) -> Result<Self, Error> {
        let schema = scored.refit(&self.table, &self.labelled, &self.labelled.rows)?;
        let notes = schema.notes().iter().filter(|note| note.depends_on_targets());
        Ok(Self { provisional_notes: notes.cloned().collect(), schema, ..self })
    }

    /// The indices, among the labelled rows, of those whose weight is not zero.
    pub(super) fn find_weighted_rows(&self) -> Vec<usize> {
        let Labelled { rows, weights, .. } = &self.labelled;
        (0..rows.len())
            .filter(|&index| weights.as_ref().is_none_or(|weights| weights[index] > 0.0))
            .collect()
    }

    /// The schema of the labelled rows at `indices` alone.
    pub(super) fn fit_schema(&self, indices: &[usize]) -> Result<Schema, Error> {
        Ok(Schema::fit(&self.table, &self.labelled, &gather(&self.labelled.rows, indices))?)
    }

    /// The labelled rows at `indices`, encoded by `schema`.
    pub(super) fn encode_rows(
        &self,
        schema: &Schema,
        indices: &[usize],
    ) -> Result<Dataset<'static>, Error> {
        let Labelled { rows, targets, weights, groups, times, .. } = &self.labelled;
        let encoded = schema.encode(&self.table, &gather(rows, indices))?;
        Dataset::new(encoded.rows, gather_targets(targets, indices))?
            .weighted(weights.as_ref().map(|weights| gather(weights, indices)))?
            .grouped(groups.as_ref().map(|groups| gather(groups, indices)))?
            .timed(times.as_ref().map(|times| gather(times, indices)))
    }

    /// Whether the groups were named by the caller while the times were only detected.
    pub(super) fn prefers_groups(&self) -> bool {
        let is_given = |column: &Option<SplitColumn>| {
            column.as_ref().is_some_and(|column| !column.is_detected)
        };
        is_given(&self.labelled.group_column) && !is_given(&self.labelled.time_column)
    }
}

/// For each feature of `schema`, the index of the same feature in `earlier`.
pub(super) fn match_features(schema: &Schema, earlier: &Schema) -> Vec<Option<usize>> {
    let names = earlier.features().into_iter().map(|feature| feature.to_string());
    let earlier_indices: HashMap<String, usize> = names.zip(0..).collect();
    schema
        .features()
        .iter()
        .map(|feature| earlier_indices.get(&feature.to_string()).copied())
        .collect()
}

impl Pipeline {
    /// Only scales and prunes. It returns the table's rows that are kept, and notes on missing values.
    pub fn prune_table(
        &self,
        table: LabelledTable,
    ) -> Result<(Selection<String>, Vec<Note>), Error> {
        let table_rows = table.rows().to_vec();
        let (data, notes) = table.encode()?;
        let Targets::Classes { classes, indices } = &data.targets else {
            return Err(Error::Inapplicable { setting: "pruning", context: "regression" });
        };
        let weights: Vec<f64> = (0..table_rows.len()).map(|row| data.weight(row)).collect();
        let preprocessor =
            Preprocessor::fit(self.search.scaling.unwrap_or_default(), &data.rows, &weights)?;
        let rows = preprocessor.transform(&data.rows)?;
        let pruner = self.training.pruning.build_pruner(
            PruningMethod::Configured,
            self.training.seed,
            &self.limits.observer,
        );
        let mut selection = pruner.select_weighted(&rows, &classes.decode(indices), &weights)?;
        selection.kept = gather(&table_rows, &selection.kept);
        Ok((selection, notes))
    }
}
