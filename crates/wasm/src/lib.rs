//! WebAssembly bindings and nothing else. A topic is a file with one `bindings!` block, listed below.

#[macro_use]
mod macros;

pub mod convert;
pub mod steps;
#[cfg(feature = "typescript")]
mod typescript;

topics! {
    documents,
    figures,
    #[cfg(feature = "full")]
    pictures,
    #[cfg(feature = "full")]
    runs,
    #[cfg(feature = "full")]
    editor,
    #[cfg(feature = "full")]
    lab,
    #[cfg(feature = "full")]
    files,
    #[cfg(feature = "full")]
    usage,
    #[cfg(feature = "full")]
    logs,
    #[cfg(feature = "full")]
    studies,
}

#[cfg(feature = "full")]
#[wasm_bindgen::prelude::wasm_bindgen(start)]
fn start() {
    // A panic reaches JavaScript as a bare trap, so its message goes to the console.
    std::panic::set_hook(Box::new(|panic| web_sys::console::error_1(&panic.to_string().into())));
    // Each growth of memory is slow, so a usual run's worth is claimed at once. Untouched pages cost nothing.
    std::hint::black_box(Vec::<u8>::with_capacity(16 << 20));
}
