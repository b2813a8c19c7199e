use forge_models::embedder::Embedder;

/// The expected figures are from the model's ONNX export, with Hugging Face's tokenizer.
#[test]
#[ignore = "needs the real model in FORGE_MODELS; .ci/long runs it"]
fn the_real_model_agrees_with_the_reference() {
    let models = std::env::var_os("FORGE_MODELS").expect("FORGE_MODELS names a `models` folder");
    let embedder = Embedder::open(models.as_ref()).unwrap().expect("the model is installed");
    let cases: [(&str, f32, [i8; 12]); 3] = [
        ("Orders are stored in PostgreSQL.", 1.0, [-5, 1, -32, 36, -84, 48, -49, -55, 64, 37, 49, 127]),
        ("Which database do we use?", 0.3438, [40, -82, -65, 15, -32, 16, 14, 20, 14, 14, -14, 29]),
        ("Größe & café: 订单用gRPC (v2.1)!", 0.0426, [-19, 30, 0, 5, 10, 19, 78, 7, -23, -93, 67, -39]),
    ];
    let vectors = embedder.embed(&cases.map(|(text, ..)| text)).unwrap();
    for ((text, similarity, start), vector) in cases.iter().zip(&vectors) {
        let stored = vector.as_bytes();
        assert_eq!(stored.len(), 384);
        assert!(start.iter().zip(stored).all(|(step, byte)| step.abs_diff(byte.cast_signed()) <= 1), "{text}");
        assert!((vector.similarity(&vectors[0]) - similarity).abs() < 0.003, "{text}");
    }
}
