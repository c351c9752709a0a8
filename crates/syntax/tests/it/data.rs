use serde_json::json;
use signalbox_syntax::DataFormat;

use crate::path;

fn comparable(file: &str, sides: [&str; 2]) -> [String; 2] {
    DataFormat::of(&path(file)).unwrap().comparable(sides).unwrap().0
}

#[test]
fn a_table_is_read_with_its_quotes_and_its_delimiter() {
    let sides = ["name,price\n\"Tea, green\",3\n", "name;price\n\"Tea,\nblack\";3,5\n"];
    assert_eq!(
        comparable("a.CSV", sides),
        ["name       │ price\nTea, green │ 3    \n", "name       │ price\nTea,↵black │ 3,5  \n"]
    );
    let (file, text) = (path("a.tsv"), "a\t1\n".repeat(2_005));
    let shown = json!(DataFormat::of(&file).unwrap().preview(&file, &text).unwrap());
    assert_eq!(
        [&shown[0]["node"]["align"], &shown[1]["node"]["rows"]],
        [&json!(["left", "right"]), &json!(5)]
    );
}

#[test]
fn json_is_only_respaced() {
    let [old, new] =
        comparable("a.json", ["", r#"{"a":[],"a":[1.10,12345678901234567890123,"\" {,"]}"#]);
    let expected = "{\n  \"a\": [],\n  \"a\": [\n    1.10,\n    12345678901234567890123,\n    \"\\\" {,\"\n  ]\n}\n";
    assert_eq!([old, new], ["", expected]);
    let broken = DataFormat::Json.comparable(["{", ""]).unwrap_err();
    assert!(broken.message.starts_with("This is not JSON: EOF"), "{broken}");
}

#[test]
fn a_notebook_shows_its_cells_and_outputs_and_no_count_of_runs() {
    let notebook = |count: u32, image: &str| {
        let outputs = json!([{ "text": ["2\n"] }, { "data": { "image/png": image, "text/html": "<script>" } }]);
        let cells = json!([
            { "cell_type": "markdown", "source": ["# Sums"] },
            { "cell_type": "code", "execution_count": count, "source": "print(1 + 1)", "outputs": outputs },
        ]);
        format!("{:#}", json!({ "cells": cells }))
    };
    let [first, again] = comparable("a.ipynb", [&notebook(1, "AAAA"), &notebook(7, "AAAA")]);
    assert!(first == again && first.contains("print(1 + 1)\n# Out: 2\n"), "{first}");
    assert_ne!(comparable("a.ipynb", ["", &notebook(1, "BBBB")])[1], first);
    let shown =
        json!(DataFormat::Notebook.preview(&path("a.ipynb"), &notebook(1, "AAAA")).unwrap());
    assert_eq!([&shown[0]["node"]["kind"], &shown[1]["line"]], [&json!("heading"), &json!(10)]);
    assert_eq!(shown[2]["node"]["children"][1]["image"]["base64"], "AAAA");
    assert!(!shown.to_string().contains("script"));
}
