use burn::tensor::Device;
use models::pack::Plan;
use models::smolvlm::{Config, SmolVlm};
use models::{Precision, Weights};

use crate::read;

fn header(json: &str) -> Vec<u8> {
    [&(json.len() as u64).to_le_bytes(), json.as_bytes()].concat()
}

#[test]
fn pieces_cover_a_large_file_and_split_a_tall_matrix_between_panels() {
    let start = header(
        r#"{"tall.weight":{"dtype":"BF16","shape":[100000,576],"data_offsets":[0,115200000]}}"#,
    );
    let plan = Plan::from_header(&start).unwrap();
    assert_eq!(plan.pieces.len(), 11);
    assert_eq!(plan.pieces[0].range.start, 0);
    assert_eq!(plan.bytes(), start.len() as u64 + 115_200_000);
    for [piece, next] in plan.pieces.array_windows() {
        assert_eq!(piece.range.end, next.range.start);
        assert_eq!((piece.range.end - start.len() as u64) % (16 * 576 * 2), 0);
    }
}

#[test]
fn other_files_are_refused_with_their_cause() {
    let file = read("tests/fixtures/tiny-model/model.safetensors");
    let overlapping = header(r#"{"a":{"dtype":"F32","shape":[2],"data_offsets":[4,8]}}"#);
    let tall = header(
        r#"{"a":{"dtype":"U8","shape":[1000000000000000],"data_offsets":[0,1000000000000000]}}"#,
    );
    let wide =
        header(r#"{"a":{"dtype":"U8","shape":[1,4000000000],"data_offsets":[0,4000000000]}}"#);
    for (bytes, cause) in [
        (&b""[..], "it is empty"),
        (
            b"<!doctype html><title>Not found</title>",
            "it has no header",
        ),
        (&overlapping, "no safetensors file"),
        (&tall, "too large"),
        (&wide, "too large"),
        (&file[..file.len() - 1], "cut short"),
    ] {
        let error = Weights::from_checkpoint(bytes, Precision::Int8)
            .unwrap_err()
            .to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_config_that_does_not_fit_the_weights_is_refused() {
    let json = String::from_utf8(read("tests/fixtures/tiny-model/config.json")).unwrap();
    let mut config = Config::parse(json.as_bytes()).unwrap();
    config.text_config.intermediate_size = 256;
    let file = read("tests/fixtures/tiny-model/model.safetensors");
    let weights = Weights::from_checkpoint(&file, Precision::Int8).unwrap();
    let error = SmolVlm::new(config, weights, &Device::flex())
        .err()
        .unwrap()
        .to_string();
    assert!(
        error.contains("gate_proj.weight should be 256 × 128"),
        "{error}"
    );

    let error = Config::parse(json.replace("192", "200").as_bytes())
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("intermediate_size is 200, not a multiple of 32"),
        "{error}"
    );
}
