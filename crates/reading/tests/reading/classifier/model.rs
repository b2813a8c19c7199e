use forge_reading::classifier::training::{self, Model};

#[test]
fn the_model_was_trained_with_this_feature_code() {
    let model = Model::new(include_bytes!("../../../model.bin")).expect("the format's version has changed");
    assert_eq!(
        model.fingerprint(),
        training::fingerprint(),
        "run `cargo run --release -p forge-reading --example train`"
    );
}

#[test]
fn the_model_stays_small() {
    assert!(include_bytes!("../../../model.bin").len() < 1_000_000);
}
