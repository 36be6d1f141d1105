//! The serialised form of linear models. The field names here are the file format.

use std::borrow::Cow;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use widemargin_data::{Classes, Label, Rows};

use super::classifier::LinearClassifier;
use super::model::LinearModel;
use super::regressor::LinearRegressor;

/// A [`LinearModel`] or a [`LinearRegressor`].
#[derive(Serialize, Deserialize)]
struct ModelFile<'a> {
    weights: Rows<'a>,
    biases: Cow<'a, [f64]>,
}

#[derive(Serialize, Deserialize)]
struct ClassifierFile<C, M> {
    classes: C,
    model: M,
}

impl Serialize for LinearModel {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let file = ModelFile { weights: self.weights().view(), biases: self.biases().into() };
        file.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for LinearModel {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let ModelFile { weights, biases } = ModelFile::deserialize(deserializer)?;
        Self::new(weights, biases.into_owned()).map_err(D::Error::custom)
    }
}

impl<L: Label + Serialize> Serialize for LinearClassifier<L> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        ClassifierFile { classes: self.classes(), model: self.model() }.serialize(serializer)
    }
}

impl<'de, L: Label + Deserialize<'de>> Deserialize<'de> for LinearClassifier<L> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let file = ClassifierFile::<Classes<L>, LinearModel>::deserialize(deserializer)?;
        Self::new(file.classes, file.model).map_err(D::Error::custom)
    }
}

impl Serialize for LinearRegressor {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.model().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for LinearRegressor {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(LinearModel::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}
