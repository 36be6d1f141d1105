//! `widemargin export`.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{anyhow, bail, ensure};
use widemargin::data::table::{Feature, Schema};
use widemargin::io::AtomicFile;
use widemargin::parts::Decision;
use widemargin::{Model, SingleSvm, Solver};
use widemargin_libsvm::Export as LibsvmExport;

use crate::failure::UsageError;
use crate::flags::check_outputs;
use crate::loaded_model::LoadedModel;
use crate::summary::{Block, TextTable, quote_for_shell};
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  widemargin export heart.json --format onnx --output heart.onnx
  widemargin export heart.json --format libsvm --output heart.model --range heart.range
  svm-scale -r heart.range new.libsvm > scaled
  svm-predict scaled heart.model predictions

An existing file is overwritten only if --output or --range names it.";

#[derive(Clone, Copy, clap::ValueEnum)]
enum ExportFormat {
    Libsvm,
    Onnx,
}

/// Convert a model to ONNX, or to LIBSVM's model and range files
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Export {
    /// Model saved by `fit`
    model: PathBuf,
    /// Output format
    #[arg(long, value_enum, default_value_t = ExportFormat::Libsvm)]
    format: ExportFormat,
    /// ONNX file, or model file for svm-predict [default: MODEL with the extension .onnx or .model]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Range file for svm-scale [default: the output with the extension .range]
    #[arg(long, value_name = "FILE")]
    range: Option<PathBuf>,
}

impl Export {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        let LoadedModel::Native(model) = LoadedModel::load(&self.model)? else {
            bail!("{}: this is already a LIBSVM model", self.model.display());
        };
        match self.format {
            ExportFormat::Libsvm => self.export_libsvm(&model),
            ExportFormat::Onnx => self.export_onnx(&model),
        }
    }

    fn export_onnx(&self, model: &Model) -> anyhow::Result<()> {
        ensure!(self.range.is_none(), UsageError("--range requires --format libsvm".into()));
        let path = self.output.clone().unwrap_or_else(|| self.model.with_extension("onnx"));
        check_outputs(&[&path], &[&self.model])?;
        let contents = widemargin_onnx::export_model(model)
            .map_err(|cause| anyhow!("{}: {cause}", self.model.display()))?;
        if self.output.is_none() {
            check_default_path(&path, &contents, "--output")?;
        }
        write_files(&[(&path, &contents)])?;
        Ok(terminal::print_blocks(&[Block::Fields(vec![("Saved", path.display().to_string())])])?)
    }

    fn export_libsvm(&self, model: &Model) -> anyhow::Result<()> {
        let model_path = self.output.clone().unwrap_or_else(|| self.model.with_extension("model"));
        let range_path = self.range.clone().unwrap_or_else(|| model_path.with_extension("range"));
        check_outputs(&[&model_path, &range_path], &[&self.model])?;
        let features = model.schema().map_or_default(Schema::features);
        let export = convert_to_libsvm(model, &features).map_err(|cause| {
            let path = self.model.display();
            anyhow!("{path}: LIBSVM cannot express this model: {cause}{}", describe_remedy(model))
        })?;

        let mut model_contents = Vec::new();
        export.model.write_to(&mut model_contents)?;
        let range_contents = export.range.to_string().into_bytes();
        if self.output.is_none() {
            check_default_path(&model_path, &model_contents, "--output")?;
        }
        if self.range.is_none() {
            check_default_path(&range_path, &range_contents, "--range")?;
        }
        write_files(&[(&model_path, &model_contents), (&range_path, &range_contents)])?;

        let mut blocks = vec![describe_next_steps(&model_path, &range_path, model)];
        if !export.renumbered.is_empty() {
            blocks.push(build_index_table(["Label", "Class"], export.renumbered));
        }
        // If each column is one feature, the indices are column positions and need no table.
        if !features.iter().all(|feature| matches!(feature, Feature::Column(_) | Feature::Index(_)))
        {
            let indexed_names = (1..).zip(features.iter().map(Feature::to_string));
            let header = ["Index", "Feature (categories are one-hot encoded)"];
            blocks.push(build_index_table(header, indexed_names));
        }
        Ok(terminal::print_blocks(&blocks)?)
    }
}

fn convert_to_libsvm(model: &Model, features: &[Feature]) -> anyhow::Result<LibsvmExport> {
    let indices = (1..).map(|position: u32| match features.get(position as usize - 1) {
        Some(&Feature::Index(index)) => index,
        _ => position,
    });
    let (scaler, svm) =
        model.to_single_svm()?.map_err(|obstacle| anyhow!("its format cannot hold {obstacle}"))?;
    Ok(match svm {
        SingleSvm::Classifier(svm) => LibsvmExport::classifier(&svm, scaler, indices)?,
        SingleSvm::Regressor(svm) => LibsvmExport::regressor(&svm, scaler, indices)?,
    })
}

/// The flags of `fit` that give a model which LIBSVM can express.
fn describe_remedy(model: &Model) -> &'static str {
    match (model.decision(), model.training().solver) {
        (Decision::Anomaly { .. }, _) => "",
        (_, Solver::Partitioned) => "; fit it with --effort fast --solver exact",
        _ => "; fit it with --effort fast, and the default --learner, --kernel and --scale",
    }
}

/// Fails if writing `contents` would change a file that the user did not name with `flag`.
fn check_default_path(path: &Path, contents: &[u8], flag: &str) -> anyhow::Result<()> {
    let is_identical = path.is_file() && fs::read(path).is_ok_and(|existing| existing == contents);
    ensure!(
        is_identical || !path.exists(),
        "{}: the file already exists; pass {flag} {} to overwrite it",
        path.display(),
        quote_for_shell(path)
    );
    Ok(())
}

/// Commits no file until all are written, so that a write error leaves no mismatched pair.
fn write_files(outputs: &[(&Path, &[u8])]) -> anyhow::Result<()> {
    let mut files = Vec::new();
    for (path, contents) in outputs {
        let mut file = AtomicFile::create(path)?;
        file.write_all(contents).and_then(|()| file.flush()).map_err(|error| file.error(error))?;
        files.push(file);
    }
    Ok(files.into_iter().try_for_each(AtomicFile::commit)?)
}

fn describe_next_steps(model_path: &Path, range_path: &Path, model: &Model) -> Block {
    let mut fields = vec![
        ("Saved", format!("{} and {}", model_path.display(), range_path.display())),
        ("Next", format!("svm-scale -r {} NEW_DATA > scaled", quote_for_shell(range_path))),
        ("", format!("svm-predict scaled {} predictions", quote_for_shell(model_path))),
    ];
    if model.has_probabilities() {
        let text =
            "add -b 1; svm-predict then predicts the most probable class, ignoring a threshold";
        fields.push(("Probabilities", text.into()));
    }
    Block::Fields(fields)
}

fn build_index_table(header: [&str; 2], entries: impl IntoIterator<Item = (i32, String)>) -> Block {
    let rows = entries.into_iter().map(|(index, name)| vec![index.to_string(), name]);
    Block::Table(TextTable::new(header, rows).with_numeric_columns([0]))
}
