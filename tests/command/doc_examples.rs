//! Every example command in the READMEs, the docs and `--help` succeeds.

use std::fs;

use crate::datasets::{generate_bands, generate_churn, generate_disc, generate_table};
use crate::sandbox::{Sandbox, get_repository_root};

/// A sandbox with every input file that an example names.
fn create_example_sandbox() -> Sandbox {
    let fraud = generate_table("amount,hour,label", 300, 1, |_, [a, b, _]| {
        format!("{a},{b},{}", if a > 0.6 { "fraud" } else { "legitimate" })
    });
    let houses = generate_table("area,age,price", 300, 1, |_, [a, b, _]| {
        format!("{a},{b},{:.3}", 300.0 + 100.0 * a - 20.0 * b)
    });
    let sandbox = Sandbox::with_files([
        ("churn.csv", &generate_churn(300, 1)),
        ("new.csv", &generate_churn(20, 2)),
        ("june.csv", &generate_churn(20, 3)),
        ("fraud.csv", &fraud),
        ("houses.csv", &houses),
        ("shuttle.csv", &generate_disc(100, 1)),
        ("skin.csv", &generate_disc(100, 2)),
        ("heart_scale", &generate_bands(60, 1)),
        ("test.libsvm", &generate_bands(30, 2)),
    ]);
    sandbox.run_ok(
        "gzip --keep new.csv test.libsvm && gzip < heart_scale > train.libsvm.gz \
         && widemargin fit heart_scale --effort fast --trials 4 --model heart.json \
         && widemargin export heart.json --output heart_scale.model",
    );
    sandbox.link_directory("xtask/data").link_directory("docs/tutorial")
}

/// The command line, if `line` invokes `widemargin` directly or through `cargo run`.
fn parse_example(line: &str) -> Option<String> {
    let line = line.trim().trim_start_matches("$ ");
    if let Some((cargo_command, arguments)) = line.split_once(" -- ")
        && cargo_command.starts_with("cargo run")
        && cargo_command.contains("widemargin-cli")
    {
        return Some(format!("widemargin {arguments}"));
    }
    (line.starts_with("widemargin ") || line.contains("| widemargin ")).then(|| line.into())
}

/// Runs the examples of `text` in order, and returns their count.
fn run_examples(text: &str) -> usize {
    let examples: Vec<_> = text.lines().filter_map(parse_example).collect();
    if !examples.is_empty() {
        let sandbox = create_example_sandbox();
        for example in &examples {
            sandbox.run_ok(example);
        }
    }
    examples.len()
}

fn extract_shell_blocks(markdown: &str) -> String {
    let code_blocks = markdown.split("```").skip(1).step_by(2);
    code_blocks
        .filter_map(|block| block.split_once('\n'))
        .filter(|(language, _)| ["sh", "bash", "console"].contains(language))
        .map(|(_, code)| code.replace("\\\n", ""))
        .collect()
}

#[test]
fn readme_and_docs_examples_succeed() {
    let root = get_repository_root();
    let mut pages = vec![root.join("README.md"), root.join("crates/cli/README.md")];
    pages.extend(root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path()));
    pages.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    let mut example_count = 0;
    for page in pages {
        example_count += run_examples(&extract_shell_blocks(&fs::read_to_string(page).unwrap()));
    }
    assert!(example_count >= 11, "found only {example_count} examples");
}

#[test]
fn help_examples_succeed() {
    let sandbox = Sandbox::with_files([]);
    let subcommands = ["", "fit", "predict", "evaluate", "inspect", "prune", "export"];
    let help = subcommands.map(|name| sandbox.run_ok(&format!("widemargin {name} --help")));
    let example_count = run_examples(&help.concat());
    assert!(example_count >= 16, "found only {example_count} examples");
}
