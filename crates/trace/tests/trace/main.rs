//! Settings, the view, and the formats that carry a run.

mod files;
mod links;
mod runs;
mod settings;
mod view;
