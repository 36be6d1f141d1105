//! Training on other rows with the hyperparameters of an earlier model.

use widemargin_data::Observer;
use widemargin_data::table::Schema;

use super::Pipeline;
use super::final_fit::{EarlierScaler, fit_decision};
use crate::decision::Decision;
use crate::{Dataset, Error, Model, Worker};

impl Pipeline {
    /// Trains on other rows with the hyperparameters that an earlier fit by this pipeline selected.
    /// There is no search; the new model keeps the earlier one's record of it.
    pub fn refit(&self, earlier: &Model, data: &Dataset) -> Result<Model, Error> {
        data.rows.check_features(earlier.feature_count())?;
        let report = earlier.training();
        let mut worker = Worker::new(self, data.view())?;
        let used_all_rows = report.cv_row_count >= report.row_count || report.cv_row_count == 0;
        let sample_size = if used_all_rows { worker.row_count() } else { report.cv_row_count };
        let decision = fit_decision(&mut worker, &data.targets, report, sample_size)?;
        drop(worker);
        self.retrain(earlier, data, None, decision, &self.limits.observer)
    }

    /// Trains `earlier`'s members on `data`. With a `schema`, features match `earlier`'s by name.
    pub(super) fn retrain(
        &self,
        earlier: &Model,
        data: &Dataset,
        schema: Option<&Schema>,
        decision: Decision,
        observer: &Observer,
    ) -> Result<Model, Error> {
        let sources = earlier
            .schema()
            .zip(schema)
            .map(|(earlier, schema)| super::table::match_features(schema, earlier));
        let get_source =
            |feature: usize| sources.as_ref().map_or(Some(feature), |sources| sources[feature]);
        let scalers: Vec<EarlierScaler> = earlier
            .members()
            .iter()
            .map(|member| (&member.preprocessor, &get_source as _))
            .collect();
        let data = data.view().drop_unweighted_rows();
        let mut report = earlier.training().clone();
        let members =
            self.prepare_final_fit(&data, observer)?.train_members(&mut report, &scalers, None)?;
        Model::new(schema.cloned(), members, decision, report)
    }
}
