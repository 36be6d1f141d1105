//! The serialised form of every model type.
//!
//! The file types here are the format: their field and variant names never change, whatever the
//! in-memory types are called. Large arrays are borrowed when saving and moved when loading, and loading
//! validates through the same constructors as user code. Format 2 only adds to format 1: the Laplacian
//! kernels, and a classifier's optional `class_costs`.

/// Implements serde's traits for `$type` by converting to and from `$file`.
macro_rules! serialize_as {
    ($type:ty, $file:ty) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                <$file>::try_from(self).map_err(serde::ser::Error::custom)?.serialize(serializer)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let file = <$file>::deserialize(deserializer)?;
                Self::try_from(file).map_err(serde::de::Error::custom)
            }
        }
    };
}

mod expansion;
mod models;
mod report;
