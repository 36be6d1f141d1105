//! Training by LIBSVM's conventions. The solver is that of `widemargin_svm`.

mod fit;
mod folds;
mod problem;
mod settings;
mod summary;
mod validation;

use widemargin_io::libsvm::Examples;

use crate::error::LibsvmError;
use crate::model::Model;
use folds::GlibcRand;
use problem::TrainingProblem;
pub use settings::Training;
pub use summary::{Summary, Validation};

impl Training {
    /// The model that `svm-train` writes. As in LIBSVM, its file has feature values to 8 digits.
    pub fn train(&self, examples: &Examples) -> Result<(Model, Summary), LibsvmError> {
        let problem = TrainingProblem::new(self, examples)?;
        let (mut model, summary) =
            problem.fit_model(&problem.list_rows(), &mut GlibcRand::new())?;
        model.rounds_values = true;
        Ok((model, summary))
    }

    /// `svm-train -v`, with the folds that LIBSVM draws on Linux. `fold_count` must be at least 2,
    /// and is capped at the number of rows.
    pub fn cross_validate(
        &self,
        examples: &Examples,
        fold_count: usize,
    ) -> Result<Validation, LibsvmError> {
        TrainingProblem::new(self, examples)?.cross_validate(fold_count, &mut GlibcRand::new())
    }
}
