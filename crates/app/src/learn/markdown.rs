//! Markdown to elements. It never passes through HTML, so a lesson cannot run code.

use js_sys::{Object, Promise, Reflect};
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::figures;
use crate::{browser, instrument::Instrument, route::Route};

#[wasm_bindgen]
extern "C" {
    fn import(url: &str) -> Promise;

    /// The module that `bin/markdown.rs` makes.
    type Parser;
    #[wasm_bindgen(method, js_name = default)]
    fn start(this: &Parser, options: &Object) -> Promise;
    #[wasm_bindgen(method)]
    fn parse(this: &Parser, text: &str) -> Vec<String>;
}

/// The parts that become the element of their own name.
const PLAIN_TAGS: [&str; 8] = ["p", "h1", "h2", "em", "strong", "ul", "li", "pre"];

/// A lesson as `index.md` lists it.
#[derive(Clone)]
pub struct Listed {
    /// Its file's name, without `.md`.
    pub name: String,
    pub title: String,
}

#[derive(Clone, PartialEq)]
pub struct Document {
    name: String,
    /// As the parser gives them.
    parts: Vec<String>,
}

/// Each part's kind and content.
type Parts<'a> = dyn Iterator<Item = (&'a str, &'a str)> + 'a;

async fn parser() -> Result<Parser, JsValue> {
    // The page's own file is named after its contents, so no cache can serve an older parser.
    let script = document().query_selector("script[data-wasm]")?;
    let version = script
        .and_then(|it| it.get_attribute("data-wasm"))
        .unwrap_or_default();
    let parser: Parser = JsFuture::from(import(&format!("./markdown.js?{version}")))
        .await?
        .unchecked_into();
    let options = Object::new();
    Reflect::set(
        &options,
        &"module_or_path".into(),
        &format!("markdown_bg.wasm?{version}").into(),
    )?;
    JsFuture::from(parser.start(&options)).await?;
    Ok(parser)
}

/// The text up to the end of the element, which holds no other.
fn plain_text(parts: &mut Parts) -> String {
    let inside = parts.take_while(|&(kind, _)| kind != "end");
    inside.map(|(_, content)| content).collect()
}

impl Document {
    /// From `lessons/NAME.md`.
    pub async fn fetch(name: String) -> Result<Self, String> {
        let path = format!("lessons/{name}.md");
        let (bytes, parser) = futures::join!(browser::fetch(&path), parser());
        let parser = parser
            .map_err(|error| format!("Could not start the lessons: {}", browser::cause(error)))?;
        let parts = parser.parse(&String::from_utf8_lossy(&bytes?));
        Ok(Self { name, parts })
    }

    fn parts(&self) -> impl Iterator<Item = (&str, &str)> {
        self.parts.iter().filter_map(|part| part.split_once(' '))
    }

    /// The links to Markdown files, in order.
    pub fn contents(&self) -> Vec<Listed> {
        let (mut parts, mut contents) = (self.parts(), Vec::new());
        while let Some((kind, content)) = parts.next() {
            if let ("a", Some(name)) = (kind, content.strip_suffix(".md")) {
                let (name, title) = (name.to_owned(), plain_text(&mut parts));
                contents.push(Listed { name, title });
            }
        }
        contents
    }

    /// The state in which the instrument starts: the `key: value` lines of the front matter.
    pub fn opening(&self) -> Route {
        let mut parts = self.parts();
        let Some(("front", _)) = parts.next() else {
            return Route::default();
        };
        let lines = plain_text(&mut parts);
        let pairs = lines.lines().filter_map(|line| line.split_once(':'));
        pairs.fold(Route::default(), |route, (key, value)| {
            route.with(key.trim(), value.trim())
        })
    }

    pub fn render(&self, instrument: Instrument) -> Vec<AnyView> {
        self.children(&mut self.parts(), instrument)
    }

    /// Reads up to the end of the enclosing element.
    fn children(&self, parts: &mut Parts, instrument: Instrument) -> Vec<AnyView> {
        let mut views = Vec::new();
        while let Some((kind, content)) = parts.next() {
            views.push(match kind {
                "end" => break,
                "text" => content.to_owned().into_any(),
                "code" => code_or_figure(content, instrument),
                "br" => view! { <br /> }.into_any(),
                "hr" => view! { <hr /> }.into_any(),
                _ => self.element(kind, content, self.children(parts, instrument)),
            });
        }
        views
    }

    fn element(&self, kind: &str, content: &str, children: Vec<AnyView>) -> AnyView {
        match kind {
            "front" => ().into_any(),
            "ol" => view! { <ol start=content.to_owned()>{children}</ol> }.into_any(),
            "quote" => {
                view! { <details class="check"><summary>"Check your prediction"</summary>{children}</details> }.into_any()
            }
            "a" => match self.address(content) {
                Some(address) => {
                    let sets_instrument = content.starts_with('?');
                    let follow = move |_| if sets_instrument { show_instrument() };
                    view! { <a href=address rel="noreferrer" on:click=follow>{children}</a> }.into_any()
                }
                None => children.into_any(),
            },
            _ => match PLAIN_TAGS.into_iter().find(|&tag| tag == kind) {
                Some(tag) => leptos::html::custom(tag).child(children).into_any(),
                None => children.into_any(),
            },
        }
    }

    /// `?picture=cat` sets the instrument within this lesson, and `name.md` opens another.
    fn address(&self, link: &str) -> Option<String> {
        if link.starts_with('?') {
            Some(format!("#/learn/{}{link}", self.name))
        } else if ["https://", "http://", "#"]
            .iter()
            .any(|start| link.starts_with(start))
        {
            Some(link.to_owned())
        } else {
            link.strip_suffix(".md")
                .map(|name| format!("#/learn/{name}"))
        }
    }
}

/// In one column the instrument lies below the lesson, where a change to it would go unseen.
fn show_instrument() {
    if let Ok(Some(instrument)) = document().query_selector(".instrument")
        && browser::matches_media("(width < 60rem)")
    {
        instrument.scroll_into_view();
    }
}

/// `{name}` in backticks is read from the run on show, so it is true of whichever that is.
fn code_or_figure(code: &str, instrument: Instrument) -> AnyView {
    let name = code
        .strip_prefix('{')
        .and_then(|code| code.strip_suffix('}'));
    match name.and_then(figures::find) {
        Some(figure) => {
            let value = move || {
                instrument
                    .run
                    .read()
                    .as_ref()
                    .and_then(|run| figure(run, &run.view()))
            };
            let value = move || value().unwrap_or_else(|| "(none in this run)".to_owned());
            view! { <span class="figure">{value}</span> }.into_any()
        }
        None => view! { <code>{code.to_owned()}</code> }.into_any(),
    }
}
