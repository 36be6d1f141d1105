//! Format 2. Its types borrow a model's large arrays while it is written.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use widemargin_data::table::Schema;
use widemargin_data::{Classes, Rows, Scaler};
use widemargin_perceptron::PerceptronModel;
use widemargin_svm::linear::{LinearClassifier, LinearModel};
use widemargin_svm::{Kernel, KernelExpansion};

use super::FORMAT_VERSION;
use super::report::ReportRecord;
use crate::decision::{Calibration, ClassDecision, Decision, DecisionRule, ResidualQuantiles};
use crate::estimator::{Estimator, Leaf, Node, PartitionedSvm, Tree};
use crate::model::Member;
use crate::preprocess::{Preprocessor, Projection, TargetScaler};
use crate::{Error, Model};

#[derive(Serialize, Deserialize)]
pub(super) struct ModelFile<'a> {
    pub(super) format_version: u64,
    schema: Option<Cow<'a, Schema>>,
    decision: DecisionRecord,
    members: Vec<MemberRecord<'a>>,
    training: ReportRecord,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum DecisionRecord {
    Classification {
        classes: Classes<String>,
        rule: RuleRecord,
        calibration: Option<CalibrationRecord>,
    },
    Regression {
        residual_count: usize,
        residual_quantiles: Vec<f64>,
    },
    Anomaly {
        threshold: f64,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum RuleRecord {
    HighestScore,
    LowestCost,
    Threshold(f64),
    MostProbable,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum CalibrationRecord {
    Pairwise(widemargin_svm::Calibration),
    Softmax { slope: f64, intercepts: Vec<f64> },
}

#[derive(Serialize, Deserialize)]
struct MemberRecord<'a> {
    input_features: usize,
    selected_features: Option<Cow<'a, [u32]>>,
    scaler: Cow<'a, Scaler>,
    projection: Option<Cow<'a, [f64]>>,
    estimator: EstimatorRecord<'a>,
    output: OutputRecord,
}

#[derive(Serialize, Deserialize)]
struct OutputRecord {
    center: f64,
    scale: f64,
    log_unit: Option<f64>,
    range: (f64, f64),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum EstimatorRecord<'a> {
    Kernel(Box<Cow<'a, KernelExpansion>>),
    Partitioned { outputs: usize, support_rows: Cow<'a, Rows<'static>>, trees: Vec<TreeRecord<'a>> },
    LinearClassifier(Cow<'a, LinearClassifier<u32>>),
    LinearRegressor(Cow<'a, LinearModel>),
    Perceptron(Cow<'a, PerceptronModel<u32>>),
}

#[derive(Serialize, Deserialize)]
struct TreeRecord<'a> {
    nodes: Vec<NodeRecord>,
    leaves: Vec<LeafRecord<'a>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum NodeRecord {
    Split { normal: Vec<(u32, f64)>, threshold: f64, right: usize },
    Leaf(usize),
}

#[derive(Serialize, Deserialize)]
struct LeafRecord<'a> {
    kernel: Kernel,
    classes: Cow<'a, [u32]>,
    support: Cow<'a, [u32]>,
    class_sizes: Cow<'a, [usize]>,
    coefficients: Cow<'a, [f64]>,
    biases: Cow<'a, [f64]>,
}

impl<'a> ModelFile<'a> {
    pub(super) fn new(model: &'a Model) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            schema: model.schema().map(Cow::Borrowed),
            decision: model.decision().clone().into(),
            members: model.members().iter().map(MemberRecord::new).collect(),
            training: model.training().into(),
        }
    }

    pub(super) fn into_model(self) -> Result<Model, Error> {
        let members =
            self.members.into_iter().map(MemberRecord::into_member).collect::<Result<_, _>>()?;
        Model::new(
            self.schema.map(Cow::into_owned),
            members,
            self.decision.into(),
            self.training.into(),
        )
    }
}

impl From<Decision> for DecisionRecord {
    fn from(decision: Decision) -> Self {
        match decision {
            Decision::Classification(ClassDecision { classes, rule, calibration }) => {
                Self::Classification {
                    classes,
                    rule: match rule {
                        DecisionRule::HighestScore => RuleRecord::HighestScore,
                        DecisionRule::LowestCost => RuleRecord::LowestCost,
                        DecisionRule::Threshold(score) => RuleRecord::Threshold(score),
                        DecisionRule::MostProbable => RuleRecord::MostProbable,
                    },
                    calibration: calibration.map(|calibration| match calibration {
                        Calibration::Pairwise(pairwise) => CalibrationRecord::Pairwise(pairwise),
                        Calibration::Softmax { slope, intercepts } => {
                            CalibrationRecord::Softmax { slope, intercepts }
                        }
                    }),
                }
            }
            Decision::Regression(residuals) => Self::Regression {
                residual_count: residuals.as_ref().map_or(0, |residuals| residuals.sample_size),
                residual_quantiles: residuals.map_or_default(|residuals| residuals.quantiles),
            },
            Decision::Anomaly { threshold } => Self::Anomaly { threshold },
        }
    }
}

impl From<DecisionRecord> for Decision {
    fn from(record: DecisionRecord) -> Self {
        match record {
            DecisionRecord::Classification { classes, rule, calibration } => {
                Self::Classification(ClassDecision {
                    classes,
                    rule: match rule {
                        RuleRecord::HighestScore => DecisionRule::HighestScore,
                        RuleRecord::LowestCost => DecisionRule::LowestCost,
                        RuleRecord::Threshold(score) => DecisionRule::Threshold(score),
                        RuleRecord::MostProbable => DecisionRule::MostProbable,
                    },
                    calibration: calibration.map(|record| match record {
                        CalibrationRecord::Pairwise(pairwise) => Calibration::Pairwise(pairwise),
                        CalibrationRecord::Softmax { slope, intercepts } => {
                            Calibration::Softmax { slope, intercepts }
                        }
                    }),
                })
            }
            DecisionRecord::Regression {
                residual_count: sample_size,
                residual_quantiles: quantiles,
            } => Self::Regression(
                (sample_size > 0).then_some(ResidualQuantiles { sample_size, quantiles }),
            ),
            DecisionRecord::Anomaly { threshold } => Self::Anomaly { threshold },
        }
    }
}

impl<'a> MemberRecord<'a> {
    fn new(Member { preprocessor, estimator, target_scaler }: &'a Member) -> Self {
        let TargetScaler { center, scale, log_unit, range } = *target_scaler;
        let estimator = match estimator {
            Estimator::KernelClassifier(svm) => {
                EstimatorRecord::Kernel(Cow::Borrowed(svm.machine()).into())
            }
            Estimator::KernelScorer(expansion) => {
                EstimatorRecord::Kernel(Cow::Borrowed(expansion).into())
            }
            Estimator::Partitioned(svm) => EstimatorRecord::Partitioned {
                outputs: svm.score_count(),
                support_rows: Cow::Borrowed(svm.support_rows()),
                trees: svm.trees().iter().map(TreeRecord::new).collect(),
            },
            Estimator::LinearClassifier(svm) => {
                EstimatorRecord::LinearClassifier(Cow::Borrowed(svm))
            }
            Estimator::LinearRegressor(model) => {
                EstimatorRecord::LinearRegressor(Cow::Borrowed(model))
            }
            Estimator::Perceptron(model) => EstimatorRecord::Perceptron(Cow::Borrowed(model)),
        };
        Self {
            input_features: preprocessor.input_count(),
            selected_features: preprocessor.selected_features().map(Cow::Borrowed),
            scaler: Cow::Borrowed(preprocessor.scaler()),
            projection: preprocessor.projection().map(|projection| projection.columns().into()),
            estimator,
            output: OutputRecord { center, scale, log_unit, range },
        }
    }

    fn into_member(self) -> Result<Member, Error> {
        let scaler = self.scaler.into_owned();
        let projection = self
            .projection
            .map(|values| Projection::from_columns(values.into_owned(), scaler.features()));
        let preprocessor = Preprocessor {
            input_count: self.input_features,
            selected_features: self.selected_features.map(Cow::into_owned),
            projection: projection.transpose()?,
            scaler,
        };
        let estimator = match self.estimator {
            EstimatorRecord::Kernel(expansion) => {
                Estimator::from_expansion(expansion.into_owned())?
            }
            EstimatorRecord::Partitioned { outputs, support_rows, trees } => {
                Error::check_model_count(
                    "the support rows",
                    "features",
                    support_rows.features(),
                    self.input_features,
                )?;
                let trees = trees.into_iter().map(TreeRecord::into_tree).collect();
                Estimator::Partitioned(PartitionedSvm::new(
                    trees,
                    outputs,
                    support_rows.into_owned(),
                )?)
            }
            EstimatorRecord::LinearClassifier(svm) => Estimator::LinearClassifier(svm.into_owned()),
            EstimatorRecord::LinearRegressor(model) => {
                Estimator::LinearRegressor(model.into_owned())
            }
            EstimatorRecord::Perceptron(model) => Estimator::Perceptron(model.into_owned()),
        };
        let OutputRecord { center, scale, log_unit, range } = self.output;
        if log_unit.is_some_and(|unit| unit <= 0.0) {
            return Err(Error::InvalidModel { cause: "its log_unit is not positive".into() });
        }
        Ok(Member {
            preprocessor,
            estimator,
            target_scaler: TargetScaler { center, scale, log_unit, range },
        })
    }
}

impl<'a> TreeRecord<'a> {
    fn new(tree: &'a Tree) -> Self {
        let to_node_record = |node: &Node| match node.clone() {
            Node::Split { normal, threshold, right } => {
                NodeRecord::Split { normal, threshold, right }
            }
            Node::Leaf(index) => NodeRecord::Leaf(index),
        };
        let to_leaf_record = |leaf: &'a Leaf| LeafRecord {
            kernel: leaf.kernel.clone(),
            classes: (&leaf.classes).into(),
            support: (&leaf.support).into(),
            class_sizes: (&leaf.class_sizes).into(),
            coefficients: (&leaf.coefficients).into(),
            biases: (&leaf.biases).into(),
        };
        Self {
            nodes: tree.nodes.iter().map(to_node_record).collect(),
            leaves: tree.leaves.iter().map(to_leaf_record).collect(),
        }
    }

    fn into_tree(self) -> Tree {
        let to_node = |record| match record {
            NodeRecord::Split { normal, threshold, right } => {
                Node::Split { normal, threshold, right }
            }
            NodeRecord::Leaf(index) => Node::Leaf(index),
        };
        let to_leaf = |record: LeafRecord| Leaf {
            kernel: record.kernel,
            classes: record.classes.into_owned(),
            support: record.support.into_owned(),
            class_sizes: record.class_sizes.into_owned(),
            coefficients: record.coefficients.into_owned(),
            biases: record.biases.into_owned(),
            cache: Default::default(),
        };
        Tree {
            nodes: self.nodes.into_iter().map(to_node).collect(),
            leaves: self.leaves.into_iter().map(to_leaf).collect(),
        }
    }
}
