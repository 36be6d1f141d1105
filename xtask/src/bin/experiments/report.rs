//! An experiment's results: for the terminal, as files, and inside docs/experiments.md.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use widemargin::io::write_atomically;

use crate::table::Table;

/// The directory of the charts of docs/experiments.md, relative to that page.
const DOCS_CHART_DIRECTORY: &str = "experiments/";

struct Chart {
    alt_text: &'static str,
    svg: String,
}

pub(crate) struct Report {
    pub(crate) name: &'static str,
    tables: Vec<Table>,
    chart: Option<Chart>,
    json: String,
}

impl Report {
    /// `raw_results` are the unrounded values behind the tables.
    pub(crate) fn new(
        name: &'static str,
        tables: impl Into<Vec<Table>>,
        raw_results: &impl Serialize,
    ) -> Result<Self> {
        let json = serde_json::to_string_pretty(raw_results)?;
        Ok(Self { name, tables: tables.into(), chart: None, json })
    }

    pub(crate) fn with_chart(self, alt_text: &'static str, svg: String) -> Self {
        Self { chart: Some(Chart { alt_text, svg }), ..self }
    }

    pub(crate) fn render_tables(&self) -> String {
        Vec::from_iter(self.tables.iter().map(Table::to_string)).join("\n")
    }

    pub(crate) fn save(&self, directory: &Path) -> Result<()> {
        let stem = directory.join(self.name);
        write_atomically(stem.with_extension("md"), self.render_markdown(""))?;
        write_atomically(stem.with_extension("json"), &self.json)?;
        self.save_chart(directory)
    }

    pub(crate) fn update_docs(&self, docs_directory: &Path) -> Result<()> {
        let path = docs_directory.join("experiments.md");
        let page = self
            .replace_section(&fs::read_to_string(&path)?)
            .with_context(|| format!("{} has no <!-- {} --> section", path.display(), self.name))?;
        write_atomically(&path, &page)?;
        self.save_chart(&docs_directory.join(DOCS_CHART_DIRECTORY))
    }

    fn render_markdown(&self, chart_prefix: &str) -> String {
        let tables = self.render_tables();
        match &self.chart {
            Some(chart) => {
                format!("{tables}\n![{}]({chart_prefix}{}.svg)\n", chart.alt_text, self.name)
            }
            None => tables,
        }
    }

    fn save_chart(&self, directory: &Path) -> Result<()> {
        let Some(chart) = &self.chart else { return Ok(()) };
        fs::create_dir_all(directory)?;
        Ok(write_atomically(directory.join(self.name).with_extension("svg"), &chart.svg)?)
    }

    /// Returns `None` if `page` lacks either marker of this report's section.
    fn replace_section(&self, page: &str) -> Option<String> {
        let start_marker = format!("<!-- {} -->", self.name);
        let end_marker = format!("<!-- /{} -->", self.name);
        let (before, rest) = page.split_once(&start_marker)?;
        let (_, after) = rest.split_once(&end_marker)?;
        let section = self.render_markdown(DOCS_CHART_DIRECTORY);
        Some(format!("{before}{start_marker}\n\n{section}\n{end_marker}{after}"))
    }
}

#[test]
fn replace_section_changes_only_the_text_between_the_markers() {
    let mut table = Table::new("Rows", "Data", ["Kept"]);
    table.add_row("Pima", ["654".into()]);
    let report = Report::new("rows", [table], &()).unwrap();
    let markdown = "Rows\n\n| Data | Kept |\n| ---- | ---: |\n| Pima |  654 |\n";
    let expected = format!("Before\n<!-- rows -->\n\n{markdown}\n<!-- /rows -->\nAfter\n");
    let page = report.replace_section("Before\n<!-- rows -->old<!-- /rows -->\nAfter\n");
    assert_eq!(page, Some(expected));
    assert_eq!(report.replace_section("Before\n<!-- rows -->old\nAfter\n"), None);
}
