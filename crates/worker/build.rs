//! Links the CPU worker with a memory that its threads can share.

fn main() {
    let features = std::env::var("CARGO_CFG_TARGET_FEATURE").unwrap_or_default();
    if features.split(',').any(|feature| feature == "atomics") {
        // All that wasm32 can address. It is reserved, not used.
        let memory = [
            "--shared-memory",
            "--import-memory",
            "--max-memory=4294967296",
        ];
        // wasm-bindgen gives each thread its stack and thread-locals through these.
        let exports = [
            "__heap_base",
            "__wasm_init_tls",
            "__tls_size",
            "__tls_align",
            "__tls_base",
        ];
        for argument in memory
            .map(String::from)
            .into_iter()
            .chain(exports.map(|name| format!("--export={name}")))
        {
            println!("cargo::rustc-link-arg={argument}");
        }
    }
    println!("cargo::rerun-if-changed=build.rs");
}
