//! `fit --task anomaly`.

use widemargin::data::sample_evenly;
use widemargin::data::table::{Table, Task};
use widemargin::{Model, Pipeline};

use super::Fit;
use crate::summary::{FitSummary, ScoredLine};
use crate::terminal::Terminal;

/// The report scores an evenly spaced sample of at most this many rows.
const MAX_SCORED_ROW_COUNT: usize = 50_000;

impl Fit {
    pub(super) fn fit_detector(
        &self,
        pipeline: Pipeline,
        table: &Table,
        terminal: Terminal,
    ) -> anyhow::Result<FitSummary> {
        let roles = self.columns.roles(Task::default());
        let (model, notes) = terminal.run_with_progress(false, |observer| {
            pipeline.observer(observer).fit_anomaly_table(table, &roles)
        })??;
        terminal.print_notes(table.source(), &notes);
        self.save_model(&model)?;

        let mut summary = FitSummary::new(table.source().into(), model, notes);
        if self.report.is_some() {
            summary.anomaly_scores = score_sample(&summary.model, table)?;
        }
        Ok(summary)
    }
}

fn score_sample(model: &Model, table: &Table) -> anyhow::Result<Vec<ScoredLine>> {
    let rows: Vec<usize> = sample_evenly(0..table.len(), MAX_SCORED_ROW_COUNT).collect();
    let encoded = model.columns().encode(table, &rows)?;
    let detections = model.detect_anomalies(&encoded.rows)?;
    let scored_rows = rows.into_iter().zip(detections);
    Ok(scored_rows.map(|(row, (_, score))| ScoredLine { line: table.line(row), score }).collect())
}
