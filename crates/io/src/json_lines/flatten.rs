//! Visiting the scalar values of a JSON object without building a tree.

use std::fmt::{self, Write};

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use crate::builder::Field;
use crate::cell::trim_padding;
use crate::error::IoErrorKind;

/// Calls `visit` with each scalar of the object in `line` and its path, such as `user.tags.0`.
pub(super) fn flatten_object(
    line: &str,
    path: &mut String,
    mut visit: impl FnMut(&str, Field),
) -> Result<(), IoErrorKind> {
    if !line.starts_with('{') {
        return Err(IoErrorKind::InvalidJson { cause: line.into() });
    }
    path.clear();
    let mut deserializer = serde_json::Deserializer::from_str(line);
    let result = Flattener { path, visit: &mut visit }.deserialize(&mut deserializer);
    result.and_then(|()| deserializer.end()).map_err(|error| {
        // Its line is always 1.
        IoErrorKind::InvalidJson {
            cause: error.to_string().replace(" line 1 column ", " character "),
        }
    })
}

struct Flattener<'a, F> {
    /// Each component has a dot in front.
    path: &'a mut String,
    visit: &'a mut F,
}

impl<F: FnMut(&str, Field)> Flattener<'_, F> {
    fn emit<E>(self, field: Field) -> Result<(), E> {
        (self.visit)(&self.path[1..], field);
        Ok(())
    }

    fn reborrow(&mut self) -> Flattener<'_, F> {
        Flattener { path: self.path, visit: self.visit }
    }
}

impl<'de, F: FnMut(&str, Field)> DeserializeSeed<'de> for Flattener<'_, F> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de, F: FnMut(&str, Field)> Visitor<'de> for Flattener<'_, F> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.emit(Field::Missing)
    }

    fn visit_bool<E>(self, value: bool) -> Result<(), E> {
        self.emit(Field::Boolean(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<(), E> {
        self.emit(Field::Integer(value.into()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<(), E> {
        self.emit(Field::Integer(value.into()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<(), E> {
        self.emit(Field::Number(value))
    }

    fn visit_str<E>(self, value: &str) -> Result<(), E> {
        self.emit(Field::Text(trim_padding(value)))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut elements: A) -> Result<(), A::Error> {
        let parent_length = self.path.len();
        for index in 0_usize.. {
            self.path.truncate(parent_length);
            write!(self.path, ".{index}").map_err(A::Error::custom)?;
            if elements.next_element_seed(self.reborrow())?.is_none() {
                break;
            }
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<(), A::Error> {
        let parent_length = self.path.len();
        while entries.next_key_seed(KeyAppender(self.path))?.is_some() {
            entries.next_value_seed(self.reborrow())?;
            self.path.truncate(parent_length);
        }
        Ok(())
    }
}

/// Appends a key to the path, without allocating it.
struct KeyAppender<'a>(&'a mut String);

impl<'de> DeserializeSeed<'de> for KeyAppender<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for KeyAppender<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a key")
    }

    fn visit_str<E>(self, key: &str) -> Result<(), E> {
        self.0.extend([".", key]);
        Ok(())
    }
}
