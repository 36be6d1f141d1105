use std::io::{Cursor, Write};

use widemargin_data::table::{Note, Value};
use widemargin_io::ReadOptions;
use zip::write::SimpleFileOptions;

use crate::{
    CLEAN, assert_clean, assert_error, open, read, read_with, train, try_train, try_train_strictly,
};

/// A cell is a number if it parses as one, a date if it is a number after `d`, and otherwise text.
fn sheet(rows: &str) -> String {
    let cell = |row: usize, (text, column): (&str, char)| match (
        text.parse::<f64>(),
        text.strip_prefix('d'),
    ) {
        _ if text.is_empty() => String::new(),
        (Ok(_), _) => format!("<c r=\"{column}{row}\"><v>{text}</v></c>"),
        (_, Some(serial)) => format!("<c r=\"{column}{row}\" s=\"1\"><v>{serial}</v></c>"),
        _ => format!("<c r=\"{column}{row}\" t=\"inlineStr\"><is><t>{text}</t></is></c>"),
    };
    let rows = rows.lines().zip(1..).map(|(line, row)| {
        let cells: String = line.split(',').zip('B'..).map(|it| cell(row, it)).collect();
        format!("<row r=\"{row}\">{cells}</row>")
    });
    format!("<worksheet><sheetData>{}</sheetData></worksheet>", rows.collect::<String>())
}

pub(crate) fn workbook(sheets: &[&str], edit: impl Fn(String) -> Vec<u8>) -> Vec<u8> {
    const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let each = |entry: &dyn Fn(usize) -> String| (0..sheets.len()).map(entry).collect::<String>();
    let listed = each(&|n| format!("<sheet name=\"S{n}\" sheetId=\"{n}\" r:id=\"r{n}\"/>"));
    let links = each(&|n| {
        format!(
            "<Relationship Id=\"r{n}\" Type=\"{RELATIONS}/worksheet\" Target=\"worksheets/{n}.xml\"/>"
        )
    });
    let root = format!(
        "<Relationship Id=\"r\" Type=\"{RELATIONS}/officeDocument\" Target=\"xl/workbook.xml\"/>"
    );
    let styles =
        "<styleSheet><cellXfs><xf numFmtId=\"0\"/><xf numFmtId=\"14\"/></cellXfs></styleSheet>";
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, bytes: &[u8]| {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    };
    add("[Content_Types].xml", b"<Types/>");
    add("_rels/.rels", format!("<Relationships>{root}</Relationships>").as_bytes());
    add(
        "xl/workbook.xml",
        format!("<workbook xmlns:r=\"{RELATIONS}\"><sheets>{listed}</sheets></workbook>")
            .as_bytes(),
    );
    add("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>").as_bytes());
    add("xl/styles.xml", styles.as_bytes());
    for (n, rows) in sheets.iter().enumerate() {
        add(&format!("xl/worksheets/{n}.xml"), &edit(sheet(rows)));
    }
    zip.finish().unwrap().into_inner()
}

fn build_workbook(sheets: &[&str]) -> Vec<u8> {
    workbook(sheets, String::into_bytes)
}

#[test]
fn a_sheet_reads_as_the_same_table_with_its_own_row_numbers() {
    let titled = format!("Report\n\n{CLEAN}");
    assert_eq!(assert_clean(build_workbook(&[&titled])).schema, train(CLEAN).schema);
    assert_error(
        try_train_strictly(build_workbook(&[&titled.replace("45", "old")])),
        &["line 5, column \"age\""],
    );
}

#[test]
fn the_first_sheet_with_a_table_is_read_unless_another_is_named() {
    let bytes = build_workbook(&["Notes\nRead me", CLEAN, "a,b\n1,2"]);
    assert_eq!(
        read(&bytes).notes(),
        [Note::Sheet { name: "S1".into(), others: vec!["S0".into(), "S2".into()] }]
    );
    let named = |name: &str| {
        read_with(&bytes, &ReadOptions { sheet: Some(name.into()), ..Default::default() })
    };
    assert_eq!(named("s2").unwrap().len(), 1);
    assert_error(named("S3"), &["no sheet \"S3\"", "\"S0\", \"S1\", \"S2\""]);
}

#[test]
fn typed_numbers_and_dates_are_unambiguous() {
    // Day 25,569 of a spreadsheet is 1 January 1970.
    let with_comma = |xml: String| xml.replace("half", "0,5").into_bytes();
    let table = read(workbook(&["x,z,when\n1.234,half,d25570.5"], with_comma));
    assert_eq!(
        [0, 1, 2].map(|column| table.value(0, column)),
        [1.234, 0.5, 1.5].map(Value::Number)
    );
}

#[test]
fn text_from_a_sheet_is_not_written_back_as_a_formula() {
    let reader =
        open(build_workbook(&["x,label\n-1.5,=1+1\n2,b"]), &ReadOptions::default()).unwrap();
    let mut written = Vec::new();
    reader.read_with_original().unwrap().1.write(&[0], &mut written).unwrap();
    assert_eq!(written, b"x,label\n-1.5,'=1+1\n");
}

#[test]
fn truncated_or_oversized_workbook_is_rejected() {
    assert_error(try_train(&build_workbook(&[CLEAN])[..500]), &["not a readable xlsx"]);
    let padded = |xml: String| (xml + &" ".repeat(40 << 20)).into_bytes();
    assert_error(try_train(workbook(&[CLEAN], padded)), &["decompresses to more than"]);
}

#[test]
fn a_merged_cell_fills_its_range_but_a_merged_title_is_not_a_header() {
    let ranges =
        "</sheetData><mergeCells><mergeCell ref=\"B1:D1\"/><mergeCell ref=\"B3:B5\"/></mergeCells>";
    let sheet = "Report\ncity,x,label\nOslo,1,a\n,2,b\n,3,a\n,4,b";
    let table = read(workbook(&[sheet], |xml| xml.replace("</sheetData>", ranges).into_bytes()));
    assert_eq!(table.columns()[0].name, "city");
    assert_eq!([0, 1, 2, 3].map(|row| table.text(row, 0)), ["Oslo", "Oslo", "Oslo", ""]);
}

#[test]
fn an_error_cell_is_missing_and_a_number_keeps_its_digits() {
    let to_error = |xml: String| {
        xml.replace("t=\"inlineStr\"><is><t>oops</t></is>", "t=\"e\"><v>#DIV/0!</v>").into_bytes()
    };
    let bytes = workbook(&["x,city\n0.125,oops\noops,Oslo"], to_error);
    let table =
        read_with(bytes, &ReadOptions { spelled: vec!["x".into()], ..Default::default() }).unwrap();
    assert_eq!((table.value(1, 0), table.value(0, 1)), (Value::Missing, Value::Missing));
    assert_eq!(table.text(0, 0), "0.125");
}
