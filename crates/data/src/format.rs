//! The file types of [`Rows`] and [`Scaler`]. Their field names are keys of saved models, so they
//! never change.

use std::borrow::Cow;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::scale::{Affine, FeatureMaps, PiecewiseLinear};
use crate::{Rows, Scaler, Scaling};

#[derive(Serialize, Deserialize)]
struct RowsRecord<'a> {
    features: usize,
    values: Cow<'a, [f64]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sparse: Option<SparsityRecord<'a>>,
}

#[derive(Serialize, Deserialize)]
struct SparsityRecord<'a> {
    offsets: Cow<'a, [usize]>,
    indices: Cow<'a, [u32]>,
}

impl Serialize for Rows<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let sparse = self.sparsity_pattern().map(|(offsets, indices)| SparsityRecord {
            offsets: offsets.into(),
            indices: indices.into(),
        });
        RowsRecord { features: self.features(), values: self.values().to_f64(), sparse }
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Rows<'_> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let RowsRecord { features, values, sparse } = RowsRecord::deserialize(deserializer)?;
        let rows = match sparse {
            None => Rows::dense(values, features),
            Some(pattern) => Rows::sparse(pattern.offsets, pattern.indices, values, features),
        };
        rows.map_err(D::Error::custom)
    }
}

#[derive(Serialize, Deserialize)]
struct ScalerRecord<'a> {
    scaling: Scaling,
    sparse: bool,
    maps: MapsRecord<'a>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum MapsRecord<'a> {
    Affine(Vec<AffineRecord>),
    /// Format 1 had piecewise linear maps only for ranks.
    #[serde(alias = "rank")]
    PiecewiseLinear(Vec<Cow<'a, [(f64, f64)]>>),
}

#[derive(Serialize, Deserialize)]
struct AffineRecord {
    origin: f64,
    half_span: f64,
}

impl Serialize for Scaler {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let maps = match &self.maps {
            FeatureMaps::Affine(maps) => {
                let to_record = |&Affine { origin, half_span }| AffineRecord { origin, half_span };
                MapsRecord::Affine(maps.iter().map(to_record).collect())
            }
            FeatureMaps::PiecewiseLinear(maps) => {
                MapsRecord::PiecewiseLinear(maps.iter().map(|map| (&map.knots).into()).collect())
            }
        };
        ScalerRecord { scaling: self.scaling, sparse: self.is_sparse, maps }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Scaler {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let record = ScalerRecord::deserialize(deserializer)?;
        let maps = match record.maps {
            MapsRecord::Affine(maps) => read_maps(maps, read_affine).map(FeatureMaps::Affine),
            MapsRecord::PiecewiseLinear(maps) => {
                read_maps(maps, read_knots).map(FeatureMaps::PiecewiseLinear)
            }
        };
        let maps = maps.map_err(D::Error::custom)?;
        Ok(Self { scaling: record.scaling, is_sparse: record.sparse, maps })
    }
}

fn read_maps<Record, Map>(
    records: Vec<Record>,
    read_map: impl Fn(Record) -> Result<Map, &'static str>,
) -> Result<Vec<Map>, String> {
    if records.is_empty() {
        return Err("the scaler has no features".into());
    }
    let read_feature = |(feature, record)| {
        read_map(record).map_err(|cause| format!("the scaler's map of feature {feature} {cause}"))
    };
    records.into_iter().enumerate().map(read_feature).collect()
}

fn read_affine(AffineRecord { origin, half_span }: AffineRecord) -> Result<Affine, &'static str> {
    if half_span >= 0.0 { Ok(Affine { origin, half_span }) } else { Err("has a negative span") }
}

fn read_knots(knots: Cow<[(f64, f64)]>) -> Result<PiecewiseLinear, &'static str> {
    /// Far beyond any fitted output, and small enough that interpolation cannot overflow.
    const MAX_ABS_OUTPUT: f64 = 1e100;
    if knots.is_empty() {
        Err("has no knots")
    } else if !knots.is_sorted_by(|a, b| a.0 < b.0 && a.1 <= b.1) {
        Err("has knots that are not in ascending order")
    } else if knots.iter().any(|knot| knot.1.abs() > MAX_ABS_OUTPUT) {
        Err("has a knot that is out of range")
    } else {
        Ok(PiecewiseLinear { knots: knots.into_owned() })
    }
}
