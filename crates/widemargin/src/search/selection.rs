//! The end of a search: which finalists make the model, and whether its rows are pruned.

use widemargin_data::table::Targets;

use super::cost_model::{CostModel, FoldCost};
use super::driver::SearchDriver;
use super::history::TrialRecord;
use super::{Trial, TrialRequest, ensemble};
use crate::preprocess::PruningMethod;
use crate::{Error, PruningDecision, PruningPolicy, SearchStop};

/// The most that checking whether to prune may add to the work of the search.
const MAX_PRUNING_WORK_FRACTION: f64 = 0.1;
/// The most that the pruner's estimate of its own cost takes.
const ESTIMATE_SECONDS_PER_ROW: f64 = 8e-6;

/// What a search chose.
#[derive(Debug)]
pub(crate) struct Selection {
    /// The trials whose models are averaged, best first. Usually there is one.
    pub(crate) members: Vec<TrialRequest>,
    /// Their cross-validation, unless no trial finished.
    pub(crate) validation: Option<SelectedTrial>,
    /// The cost of training the members on more rows.
    pub(crate) cost: CostModel,
    pub(crate) pruning: PruningDecision,
    pub(crate) trials: Vec<Trial>,
    pub(crate) stop: SearchStop,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct SelectedTrial {
    pub(crate) score: f64,
    pub(crate) sample_size: usize,
    pub(crate) fold_count: usize,
    pub(super) fold_cost: FoldCost,
}

impl SelectedTrial {
    pub(super) fn new(record: &TrialRecord, driver: &SearchDriver) -> Self {
        let fold_count = record.result.cumulative_scores.len();
        let training_fraction =
            driver.worker.folds[0].train.len() as f64 / driver.worker.row_count() as f64;
        Self {
            score: record.score(),
            sample_size: record.request.sample_size,
            fold_count,
            fold_cost: FoldCost {
                row_count: record.request.sample_size as f64 * training_fraction,
                work: record.result.work / fold_count as f64,
                seconds: record.result.seconds / fold_count as f64,
            },
        }
    }
}

impl Selection {
    /// `finalists` are on one sample, best first. Without any, `default_request` stands in.
    pub(super) fn new(
        mut driver: SearchDriver,
        finalists: &[TrialRecord],
        default_request: TrialRequest,
    ) -> Result<Self, Error> {
        let mut members =
            vec![finalists.first().map_or(default_request, |best| best.request.clone())];
        let mut validation = finalists.first().map(|best| SelectedTrial::new(best, &driver));
        if let Some(validation) = validation.as_mut().filter(|_| finalists.len() > 1) {
            match ensemble::select_members(driver.worker, finalists) {
                Ok((records, score)) => {
                    members = records.into_iter().map(|record| record.request.clone()).collect();
                    validation.score = score.score;
                }
                Err(Error::Cancelled) => {}
                Err(error) => return Err(error),
            }
        }
        let pruning = match (driver.worker.settings.training.pruning.policy, finalists) {
            (PruningPolicy::On, _) => PruningDecision::Forced,
            (PruningPolicy::Auto, _) if driver.signal.is_stopped() => PruningDecision::Unchecked,
            (PruningPolicy::Auto, [best, ..]) if members.len() == 1 => {
                let (decision, pruned) = check_pruning(&mut driver, best)?;
                if let Some(pruned) = pruned {
                    validation = Some(SelectedTrial::new(&pruned, &driver));
                    members = vec![pruned.request];
                }
                decision
            }
            _ => PruningDecision::Off,
        };
        let fold_cost = validation.map_or_else(
            || FoldCost::from_unfinished_search(driver.start.elapsed()),
            |trial| trial.fold_cost,
        );
        let has_kernel =
            members.iter().any(|member| member.hyperparameters.family.kernel().is_some());
        Ok(Self {
            cost: CostModel::new(fold_cost, members[0].solver, has_kernel, members.len()),
            members,
            validation,
            pruning,
            stop: driver.signal.reason(),
            trials: driver.trials,
        })
    }
}

/// Whether pruning cross-validates no worse than `best` did and, if so, its trial.
fn check_pruning(
    driver: &mut SearchDriver,
    best: &TrialRecord,
) -> Result<(PruningDecision, Option<TrialRecord>), Error> {
    let method = match select_pruning_method(driver, best)? {
        Ok(method) => method,
        Err(decision) => return Ok((decision, None)),
    };
    let request = TrialRequest {
        pruning: Some(method),
        early_stopping_thresholds: Vec::new(),
        ..best.request.clone()
    };
    Ok(match driver.run_generation(vec![(best.point, request)], None)?.pop() {
        None => (PruningDecision::Unchecked, None),
        Some(pruned) if pruned.is_complete() && pruned.error() <= best.error() => (
            PruningDecision::Accepted { used_boundary_mode: method == PruningMethod::Boundary },
            Some(pruned),
        ),
        Some(pruned) => (PruningDecision::Rejected { score: pruned.score() }, None),
    })
}

fn select_pruning_method(
    driver: &mut SearchDriver,
    best: &TrialRecord,
) -> Result<Result<PruningMethod, PruningDecision>, Error> {
    let preprocessor = driver.worker.fit_scalers(best.point.family)?.0.clone();
    let (data, pruning) = (&driver.worker.data, &driver.worker.settings.training.pruning);
    let Targets::Classes { indices, .. } = &data.targets else {
        return Ok(Err(PruningDecision::Off));
    };
    // A caller who configures a pruner expects it to be tried.
    if pruning.pruner.is_some() {
        return Ok(Ok(PruningMethod::Configured));
    }
    let max_seconds = MAX_PRUNING_WORK_FRACTION * driver.work - best.result.work;
    if max_seconds < ESTIMATE_SECONDS_PER_ROW * data.rows.len() as f64 {
        return Ok(Err(PruningDecision::TooExpensive { seconds: best.result.work }));
    }
    let rows = preprocessor.transform(&data.rows)?;
    pruning.select_method(&rows, indices, best.request.fold_count + 1, max_seconds, driver.seed())
}
