//! JSON Lines: one object on each line, whose keys are the columns. An absent key is a missing value.

mod flatten;

use indexmap::IndexSet;
use widemargin_data::table::{Cell, Schema};

use crate::builder::{ColumnSpec, Field, Layout, RowSource, TableBuilder};
use crate::cell::trim_padding;
use crate::error::{BlockError, IoError, IoErrorKind};
use crate::limits::{MAX_BLOCK_CELLS, MAX_COLUMNS};
use crate::stream::lines::split_lines;
use crate::stream::{BlockParser, Extent, TextStream};
use flatten::flatten_object;

type Keys = IndexSet<String, foldhash::fast::RandomState>;

pub(crate) struct JsonLinesSource {
    text: TextStream,
    keys: Keys,
}

impl JsonLinesSource {
    /// Finds the columns: for training in the whole file, and otherwise in its head and the model.
    pub(crate) fn open(
        mut text: TextStream,
        schema: Option<&Schema>,
    ) -> Result<(Layout, Self), IoError> {
        let mut keys = Keys::default();
        let mut add_keys = |found: Keys, _| {
            keys.extend(found);
            if keys.len() > MAX_COLUMNS { Err(IoErrorKind::TooManyColumns) } else { Ok(()) }
        };
        match schema {
            None => text.duplicate()?.parse(&KeyCollector, Extent::All, add_keys)?,
            Some(schema) => {
                let head = text.peek_head()?.to_owned();
                let found = KeyCollector.parse(&head).map_err(|error| text.locate(error))?;
                add_keys(found, 0).map_err(|kind| kind.in_file(&text.name))?;
                if !text.ends_with_head(head.len()) {
                    add_absent_inputs(&mut keys, schema);
                }
            }
        }
        if keys.contains("format_version") && iter_objects(text.peek_head()?).count() == 1 {
            return Err(
                IoErrorKind::Unsupported { what: "as data, a JSON model file" }.in_file(&text.name)
            );
        } else if keys.is_empty() {
            return Err(IoErrorKind::NoRows.in_file(&text.name));
        }
        let specs = keys.iter().map(|key| ColumnSpec::new(key, None)).collect();
        Ok((Layout::new(&text.name, true, specs), Self { text, keys }))
    }
}

/// Later objects may have the inputs that the first omit, unless those have none of them.
fn add_absent_inputs(keys: &mut Keys, schema: &Schema) {
    let folded: Keys = keys.iter().map(|key| key.to_lowercase()).collect();
    let (present, absent): (Vec<_>, Vec<_>) =
        schema.inputs().partition(|name| folded.contains(&name.to_lowercase()));
    if !present.is_empty() {
        keys.extend(absent.into_iter().map(String::from));
    }
}

impl RowSource for JsonLinesSource {
    fn read_rows(&mut self, layout: &Layout, extent: Extent) -> Result<TableBuilder, IoError> {
        let parser = ObjectParser { keys: &self.keys, specs: &layout.specs };
        let mut rows = TableBuilder::new(layout.specs.len());
        self.text.parse(&parser, extent, |chunk, line_offset| rows.append(chunk, line_offset))?;
        Ok(rows)
    }

    fn is_finished(&self) -> bool {
        self.text.is_finished()
    }
}

/// Each line that is not blank, with its number.
fn iter_objects(text: &str) -> impl Iterator<Item = (&str, u64)> {
    split_lines(text)
        .map(|(line, _)| trim_padding(line))
        .zip(1..)
        .filter(|(line, _)| !line.is_empty())
}

struct KeyCollector;

impl BlockParser for KeyCollector {
    type Chunk = Keys;

    fn parse(&self, text: &str) -> Result<Keys, BlockError> {
        let mut keys = Keys::default();
        let mut path = String::new();
        for (line, number) in iter_objects(text) {
            let add_key = |key: &str, _: Field| {
                if !keys.contains(key) && keys.len() <= MAX_COLUMNS {
                    keys.insert(key.into());
                }
            };
            flatten_object(line, &mut path, add_key).map_err(|kind| kind.on_line(number))?;
        }
        Ok(keys)
    }
}

struct ObjectParser<'a> {
    keys: &'a Keys,
    specs: &'a [ColumnSpec],
}

impl BlockParser for ObjectParser<'_> {
    type Chunk = TableBuilder;

    fn parse(&self, text: &str) -> Result<TableBuilder, BlockError> {
        let mut rows = TableBuilder::new(self.specs.len());
        let mut cells: Vec<Option<Cell>> = vec![None; self.specs.len()];
        let mut path = String::new();
        for (line, number) in iter_objects(text) {
            let mut duplicate_key = None;
            let set_cell = |key: &str, field: Field| match self.keys.get_index_of(key) {
                Some(index) if cells[index].is_some() => duplicate_key = Some(key.to_owned()),
                Some(index) => {
                    cells[index] = Some(rows.columns[index].encode(&self.specs[index], field))
                }
                None => {}
            };
            flatten_object(line, &mut path, set_cell).map_err(|kind| kind.on_line(number))?;
            if let Some(key) = duplicate_key {
                return Err(IoErrorKind::InvalidJson {
                    cause: format!("the key {key} occurs twice"),
                }
                .on_line(number));
            } else if rows.cells.len() > MAX_BLOCK_CELLS {
                return Err(IoErrorKind::TooSparse.on_line(number));
            }
            for (index, cell) in cells.iter_mut().enumerate() {
                match cell.take() {
                    Some(cell) => rows.cells.push(cell),
                    None => rows.push(index, &self.specs[index], Field::Missing),
                }
            }
            rows.lines.push(number);
        }
        Ok(rows)
    }
}
