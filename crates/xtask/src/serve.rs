//! Serves a built site to this machine alone.

use std::{
    fs::File,
    path::{Component, Path},
    thread,
};

use anyhow::{Result, anyhow};
use tiny_http::{Header, Request, Response, Server};

pub fn serve(site: &Path, port: u16) -> Result<()> {
    let server = Server::http(("127.0.0.1", port)).map_err(|error| {
        anyhow!("could not listen on port {port} ({error}): choose another with --port")
    })?;
    println!("Serving http://{}/", server.server_addr());
    thread::scope(|scope| {
        for request in server.incoming_requests() {
            // Sending fails only if the browser has lost interest.
            scope.spawn(|| respond(site, request).ok());
        }
    });
    Ok(())
}

fn respond(site: &Path, request: Request) -> std::io::Result<()> {
    let path = request
        .url()
        .split('?')
        .next()
        .unwrap_or_default()
        .trim_start_matches('/');
    let path = Path::new(if path.is_empty() { "index.html" } else { path });
    let is_inside = path
        .components()
        .all(|part| matches!(part, Component::Normal(_)));
    if !is_inside || !site.join(path).is_file() {
        return request.respond(Response::from_string("Not found").with_status_code(404));
    }
    let mut response = Response::from_file(File::open(site.join(path))?);
    for (name, value) in [
        ("Content-Type", media_type(path)),
        ("Cache-Control", "no-cache"),
        ("Cross-Origin-Opener-Policy", "same-origin"),
        ("Cross-Origin-Embedder-Policy", "require-corp"),
    ] {
        response.add_header(Header::from_bytes(name, value).expect("these headers are ASCII"));
    }
    request.respond(response)
}

fn media_type(path: &Path) -> &'static str {
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css",
        Some("js") => "text/javascript",
        Some("json") => "application/json",
        Some("wasm") => "application/wasm",
        Some("svg") => "image/svg+xml",
        Some("jpg") => "image/jpeg",
        Some("png") => "image/png",
        _ => "application/octet-stream",
    }
}
