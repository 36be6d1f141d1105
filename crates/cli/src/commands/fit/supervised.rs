//! `fit` for classification and regression.

use std::ops::ControlFlow;
use std::time::Instant;

use widemargin::data::Observer;
use widemargin::data::table::{Table, Task};
use widemargin::{Dataset, Error, Importance, LabelledTable, Pipeline, SearchStop, TableFit};

use super::Fit;
use super::predictions::write_predictions;
use crate::flags::read_test_dataset;
use crate::signals;
use crate::summary::{FitSummary, SplitColumns, TestResult, collect_warnings};
use crate::terminal::Terminal;

/// The fit's part of `--time-limit` if importances, and perhaps a linear model, follow it.
const FIT_TIME_FRACTION: f64 = 0.75;

impl Fit {
    pub(super) fn fit_supervised(
        &self,
        pipeline: Pipeline,
        table: Table,
        task: Task,
        terminal: Terminal,
    ) -> anyhow::Result<FitSummary> {
        let source = table.source().to_owned();
        let list_line_numbers = || Vec::from_iter((0..table.len()).map(|row| table.line(row)));
        let line_numbers = self.predictions.as_ref().map_or_default(|_| list_line_numbers());
        let table = LabelledTable::new(table, &self.columns.roles(task))?;
        let mut notes = table.notes().to_vec();
        terminal.print_notes(&source, &notes);
        let pipeline = self.pipeline.scoring.resolve_classes(pipeline, &source, table.targets())?;
        let test_data = self.read_test_data(&table, terminal)?;
        let split_columns = SplitColumns::new(&table);
        let comparison_table = self.report.as_ref().map(|_| table.clone());

        let start_time = Instant::now();
        let fit = self.run_pipeline(pipeline, table, terminal)?;
        terminal.print_notes(&source, &fit.notes);
        notes.extend_from_slice(&fit.notes);
        self.save_model(&fit.model)?;
        if let (Some(path), Some(validation)) = (&self.predictions, &fit.validation) {
            write_predictions(path, validation, &line_numbers)?;
        }

        let deadline =
            self.pipeline.search.time_limit.and_then(|limit| start_time.checked_add(limit));
        let test = TestResult::compute(&fit, test_data.as_ref())?;
        let mut warnings = collect_warnings(&fit.model);
        let mut importances = None;
        let mut linear_score = None;
        if test.is_none() {
            warnings.extend(self.describe_missing_score(&fit, describe_stop(deadline)));
        } else if self.needs_importances() {
            importances = measure_importances(&fit, test_data.as_ref(), deadline)?;
            let is_linear = fit.model.linear_weights().is_some();
            if let Some(stop) = describe_stop(deadline).filter(|_| importances.is_none()) {
                warnings.push(format!("{stop}, so there are no importances"));
            } else if let Some(table) = comparison_table.filter(|_| !is_linear) {
                let time_limit = deadline.map(|end| end.saturating_duration_since(Instant::now()));
                let linear = self.pipeline.build_linear_pipeline(&fit.model, time_limit)?;
                let linear =
                    self.pipeline.scoring.resolve_classes(linear, &source, table.targets())?;
                linear_score =
                    self.score_comparison(linear, table, test_data.as_ref(), terminal)?;
            }
        }
        warnings.iter().for_each(|warning| terminal.print_warning(warning));

        Ok(FitSummary {
            split: split_columns.summarize(&fit, self.pipeline.validation.split),
            is_metric_given: self.pipeline.scoring.metric.is_some(),
            test,
            importances,
            linear_score,
            warnings,
            ..FitSummary::new(source, fit.model, notes)
        })
    }

    fn needs_importances(&self) -> bool {
        self.importances || self.report.is_some()
    }

    fn read_test_data(
        &self,
        table: &LabelledTable,
        terminal: Terminal,
    ) -> anyhow::Result<Option<Dataset<'static>>> {
        let validation = &self.pipeline.validation;
        let Some(path) = &validation.test else { return Ok(None) };
        let reader = self.reading.open_test(path, validation.test_labels.as_deref())?;
        Ok(Some(read_test_dataset(reader, table.schema(), terminal)?))
    }

    fn run_pipeline(
        &self,
        mut pipeline: Pipeline,
        table: LabelledTable,
        terminal: Terminal,
    ) -> anyhow::Result<TableFit> {
        if let Some(limit) = self.pipeline.search.time_limit.filter(|_| self.needs_importances()) {
            pipeline = pipeline.time_limit(limit.mul_f64(FIT_TIME_FRACTION));
        }
        let holdout_fraction = self.pipeline.validation.get_holdout_fraction();
        Ok(terminal.run_with_progress(self.pipeline.model.has_search(), |observer| {
            pipeline.observer(observer).fit_table(table, holdout_fraction)
        })??)
    }

    /// The score of another pipeline on the same split. A search that was stopped has no fair one.
    fn score_comparison(
        &self,
        pipeline: Pipeline,
        table: LabelledTable,
        test_data: Option<&Dataset>,
        terminal: Terminal,
    ) -> anyhow::Result<Option<f64>> {
        let holdout_fraction = self.pipeline.validation.get_holdout_fraction();
        let fit = terminal.run_with_progress(false, |observer| {
            pipeline.observer(observer).fit_table(table, holdout_fraction)
        })??;
        if fit.model.training().search_stop != SearchStop::Finished {
            return Ok(None);
        }
        Ok(TestResult::compute(&fit, test_data)?.map(|test| test.scores.evaluation.score()))
    }

    /// The warning for a fit without a score, unless the user asked for none.
    fn describe_missing_score(&self, fit: &TableFit, stop: Option<&str>) -> Option<String> {
        if self.pipeline.validation.holdout == Some(0.0) {
            return None;
        }
        let cause = stop.unwrap_or(match fit.model.training().search_stop {
            SearchStop::Finished => "a holdout would leave too few rows or classes to train on",
            _ => "the search was stopped",
        });
        let consequence = match self.predictions {
            Some(_) => "there is no test score, and --predictions is not written",
            None => "there is no test score",
        };
        Some(format!("{cause}, so {consequence}"))
    }
}

/// The importances, unless a signal or the `deadline` comes first.
fn measure_importances(
    fit: &TableFit,
    test_data: Option<&Dataset>,
    deadline: Option<Instant>,
) -> Result<Option<Vec<Importance>>, Error> {
    let _interrupt = (!signals::is_signalled()).then(signals::DeferredInterrupt::new);
    let observer = Observer::new(move |_| match describe_stop(deadline) {
        Some(_) => ControlFlow::Break(()),
        None => ControlFlow::Continue(()),
    });
    let importances = match test_data {
        Some(data) => fit.model.measure_importances(data, &observer),
        None => fit.measure_importances(&observer),
    };
    match importances {
        Err(Error::Cancelled) => Ok(None),
        importances => importances.map(Some),
    }
}

/// Why no further work may start, if that is so.
fn describe_stop(deadline: Option<Instant>) -> Option<&'static str> {
    if signals::is_signalled() {
        Some("the fit was interrupted")
    } else {
        deadline.is_some_and(|end| end <= Instant::now()).then_some("the time limit has passed")
    }
}
