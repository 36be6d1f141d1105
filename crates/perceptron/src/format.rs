//! The serialised form of a model. The names here are the file format, in every version so far.

use std::borrow::Cow;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use widemargin_data::Label;

use crate::hyperplane::Hyperplane;
use crate::model::{PerceptronModel, StopReason};

#[derive(Serialize, Deserialize)]
struct ModelFile<C, H> {
    classes: C,
    lines: H,
    epochs: usize,
    #[serde(with = "StopReasonFile")]
    stop: StopReason,
}

#[derive(Serialize, Deserialize)]
struct HyperplaneFile<'a> {
    weights: Cow<'a, [f64]>,
    bias: f64,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "StopReason")]
enum StopReasonFile {
    #[serde(rename = "converged")]
    Converged,
    #[serde(rename = "plateau")]
    Plateau,
    #[serde(rename = "epoch_limit")]
    EpochLimit,
    #[serde(rename = "cancelled")]
    Cancelled,
}

impl Serialize for Hyperplane {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        HyperplaneFile { weights: Cow::Borrowed(&self.weights), bias: self.bias }
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Hyperplane {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let HyperplaneFile { weights, bias } = HyperplaneFile::deserialize(deserializer)?;
        Ok(Self { weights: weights.into_owned(), bias })
    }
}

impl<L: Serialize> Serialize for PerceptronModel<L> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let file = ModelFile {
            classes: &self.classes,
            lines: &self.hyperplanes,
            epochs: self.epoch_count,
            stop: self.stop_reason,
        };
        file.serialize(serializer)
    }
}

impl<'de, L: Label + Deserialize<'de>> Deserialize<'de> for PerceptronModel<L> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let file = ModelFile::<Vec<L>, Vec<Hyperplane>>::deserialize(deserializer)?;
        let model = Self::from_hyperplanes(&file.classes, file.lines).map_err(D::Error::custom)?;
        Ok(Self { epoch_count: file.epochs, stop_reason: file.stop, ..model })
    }
}
