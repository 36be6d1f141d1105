//! The file types of the classifier, the regressor and the novelty detector.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use widemargin_data::{Classes, Label};

use crate::error::SvmError;
use crate::model::{Classifier, KernelExpansion, NoveltyDetector, Regressor, TieBreaking};
use crate::probability::{Calibration, PlattScaler};
use crate::report::FitReport;

#[derive(Serialize, Deserialize)]
#[serde(rename = "TieBreaking", rename_all = "snake_case")]
enum TieBreakingFile {
    Margin,
    First,
}

serialize_as!(TieBreaking, TieBreakingFile);

impl From<&TieBreaking> for TieBreakingFile {
    fn from(rule: &TieBreaking) -> Self {
        match rule {
            TieBreaking::Margin => Self::Margin,
            TieBreaking::First => Self::First,
        }
    }
}

impl From<TieBreakingFile> for TieBreaking {
    fn from(file: TieBreakingFile) -> Self {
        match file {
            TieBreakingFile::Margin => Self::Margin,
            TieBreakingFile::First => Self::First,
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "PlattScaler")]
struct SigmoidFile {
    slope: f64,
    intercept: f64,
}

serialize_as!(PlattScaler, SigmoidFile);

impl From<&PlattScaler> for SigmoidFile {
    fn from(sigmoid: &PlattScaler) -> Self {
        Self { slope: sigmoid.slope, intercept: sigmoid.intercept }
    }
}

impl From<SigmoidFile> for PlattScaler {
    fn from(file: SigmoidFile) -> Self {
        Self { slope: file.slope, intercept: file.intercept }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct CalibrationFile<'a>(Cow<'a, [Option<PlattScaler>]>);

serialize_as!(Calibration, CalibrationFile);

impl<'a> From<&'a Calibration> for CalibrationFile<'a> {
    fn from(calibration: &'a Calibration) -> Self {
        Self(Cow::Borrowed(&calibration.sigmoids))
    }
}

impl From<CalibrationFile<'_>> for Calibration {
    fn from(file: CalibrationFile) -> Self {
        Self { sigmoids: file.0.into_owned() }
    }
}

/// `Labels` is a [`Classes`] or a reference to one.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Classifier")]
struct ClassifierFile<'a, Labels> {
    classes: Labels,
    machine: Cow<'a, KernelExpansion>,
    ties: TieBreaking,
    calibration: Option<Cow<'a, Calibration>>,
    report: Cow<'a, FitReport>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    class_costs: Option<Cow<'a, [f64]>>,
}

impl<L: Label + Serialize> Serialize for Classifier<L> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let file = ClassifierFile {
            classes: self.classes(),
            machine: Cow::Borrowed(self.machine()),
            ties: self.tie_breaking,
            calibration: self.calibration().map(Cow::Borrowed),
            report: Cow::Borrowed(self.report()),
            class_costs: self.class_costs().map(Cow::Borrowed),
        };
        file.serialize(serializer)
    }
}

impl<'de, L: Label + Deserialize<'de>> Deserialize<'de> for Classifier<L> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let file = ClassifierFile::<Classes<L>>::deserialize(deserializer)?;
        let calibration = file.calibration.map(Cow::into_owned);
        Self::new(file.classes, file.machine.into_owned(), file.ties, calibration)
            .and_then(|classifier| {
                classifier.with_class_costs(file.class_costs.map(Cow::into_owned))
            })
            .map(|classifier| classifier.with_report(file.report.into_owned()))
            .map_err(serde::de::Error::custom)
    }
}

#[derive(Serialize, Deserialize)]
struct SingleOutputFile<'a> {
    machine: Cow<'a, KernelExpansion>,
    report: Cow<'a, FitReport>,
}

macro_rules! serialize_single_output {
    ($model:ty) => {
        serialize_as!($model, SingleOutputFile);

        impl<'a> From<&'a $model> for SingleOutputFile<'a> {
            fn from(model: &'a $model) -> Self {
                Self {
                    machine: Cow::Borrowed(model.machine()),
                    report: Cow::Borrowed(model.report()),
                }
            }
        }

        impl TryFrom<SingleOutputFile<'_>> for $model {
            type Error = SvmError;

            fn try_from(file: SingleOutputFile) -> Result<Self, SvmError> {
                Ok(Self::new(file.machine.into_owned())?.with_report(file.report.into_owned()))
            }
        }
    };
}

serialize_single_output!(Regressor);
serialize_single_output!(NoveltyDetector);
