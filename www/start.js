// Starts the page. It is a file because a strict content security policy refuses inline scripts.
const { glue, wasm } = document.querySelector("script[data-glue]").dataset;
const { default: start } = await import(glue);
await start({ module_or_path: wasm });
