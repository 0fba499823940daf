//! Markdown to elements. It never passes through HTML, so a lesson cannot run code.

use leptos::prelude::*;
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::figures;
use crate::{instrument::Instrument, route::Route};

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
    text: String,
}

fn parse(text: &str) -> Parser<'_> {
    Parser::new_ext(
        text,
        Options::ENABLE_YAML_STYLE_METADATA_BLOCKS | Options::ENABLE_SMART_PUNCTUATION,
    )
}

/// The links to Markdown files, in order.
pub fn contents(index: &str) -> Vec<Listed> {
    let mut events = parse(index);
    let mut contents = Vec::new();
    while let Some(event) = events.next() {
        if let Event::Start(Tag::Link { dest_url, .. }) = event
            && let Some(name) = dest_url.strip_suffix(".md")
        {
            contents.push(Listed {
                name: name.to_owned(),
                title: plain_text(&mut events, TagEnd::Link),
            });
        }
    }
    contents
}

fn plain_text(events: &mut Parser, end: TagEnd) -> String {
    let inside = events.take_while(|event| *event != Event::End(end));
    let text = inside.filter_map(|event| match event {
        Event::Text(text) | Event::Code(text) => Some(text.into_string()),
        _ => None,
    });
    text.collect()
}

impl Document {
    pub fn new(name: String, text: String) -> Self {
        Self { name, text }
    }

    /// The state in which the instrument starts: the `key: value` lines of the front matter.
    pub fn opening(&self) -> Route {
        let mut events = parse(&self.text);
        let Some(Event::Start(block @ Tag::MetadataBlock(_))) = events.next() else {
            return Route::default();
        };
        let lines = plain_text(&mut events, block.to_end());
        let pairs = lines.lines().filter_map(|line| line.split_once(':'));
        pairs.fold(Route::default(), |route, (key, value)| {
            route.with(key.trim(), value.trim())
        })
    }

    pub fn render(&self, instrument: Instrument) -> Vec<AnyView> {
        self.children(&mut parse(&self.text), instrument)
    }

    /// Reads up to the end of the enclosing element.
    fn children(&self, events: &mut Parser, instrument: Instrument) -> Vec<AnyView> {
        let mut views = Vec::new();
        while let Some(event) = events.next() {
            views.push(match event {
                Event::End(_) => break,
                Event::Start(tag) => self.element(tag, self.children(events, instrument)),
                Event::Code(code) => code_or_figure(&code, instrument),
                Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                    text.into_string().into_any()
                }
                Event::HardBreak => view! { <br /> }.into_any(),
                Event::Rule => view! { <hr /> }.into_any(),
                _ => " ".into_any(),
            });
        }
        views
    }

    fn element(&self, tag: Tag, children: Vec<AnyView>) -> AnyView {
        match tag {
            Tag::MetadataBlock(_) => ().into_any(),
            Tag::Paragraph => view! { <p>{children}</p> }.into_any(),
            Tag::Heading { level: HeadingLevel::H1, .. } => view! { <h1>{children}</h1> }.into_any(),
            Tag::Heading { .. } => view! { <h2>{children}</h2> }.into_any(),
            Tag::Emphasis => view! { <em>{children}</em> }.into_any(),
            Tag::Strong => view! { <strong>{children}</strong> }.into_any(),
            Tag::List(None) => view! { <ul>{children}</ul> }.into_any(),
            Tag::List(Some(start)) => view! { <ol start=start>{children}</ol> }.into_any(),
            Tag::Item => view! { <li>{children}</li> }.into_any(),
            Tag::CodeBlock(_) => view! { <pre>{children}</pre> }.into_any(),
            Tag::BlockQuote(_) => {
                view! { <details class="check"><summary>"Check your prediction"</summary>{children}</details> }.into_any()
            }
            Tag::Link { dest_url, .. } => match self.address(&dest_url) {
                Some(address) => view! { <a href=address rel="noreferrer">{children}</a> }.into_any(),
                None => children.into_any(),
            },
            _ => children.into_any(),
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
