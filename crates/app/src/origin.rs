//! Where a run on show comes from. Every view says so beside it.

use leptos::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// With its name, if the index features it.
    Recording(Option<&'static str>),
    /// Computed on this device.
    Live,
    /// From a link or a file, so anyone may have written it.
    Received,
}

impl Origin {
    pub fn is_recording(self) -> bool {
        matches!(self, Self::Recording(_))
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Recording(_) => "Recording",
            Self::Live => "Live on this device",
            Self::Received => "Shared run",
        }
    }

    pub fn badge(self) -> AnyView {
        view! { <span class="badge">{self.label()}</span> }.into_any()
    }
}
