//! The playhead, and the buttons that move it.

use gloo_timers::callback::Timeout;
use leptos::{ev, prelude::*};
use trace::{Event, Run};
use wasm_bindgen::JsCast;

use super::{Instrument, Work};
use crate::{
    browser,
    widgets::{icon, shapes},
};

const TOKEN_MS: u32 = 45;
/// Long enough to read a rejected phrase, and then to see it go.
const REJECTION_MS: u32 = 1100;
const REWIND_MS: u32 = 800;
/// A live run lingers less, so that the playhead keeps up with the model.
const LIVE_HASTE: u32 = 3;

#[derive(Clone, Copy)]
pub struct Player {
    /// How many events have happened.
    pub playhead: RwSignal<usize>,
    pub playing: RwSignal<bool>,
    pub length: Memo<usize>,
}

impl Player {
    pub fn new(run: RwSignal<Option<Run>>, work: RwSignal<Option<Work>>) -> Self {
        let player = Self {
            playhead: RwSignal::new(0),
            playing: RwSignal::new(false),
            length: Memo::new(move |_| run.read().as_ref().map_or(0, |run| run.events.len())),
        };
        let at_end = Memo::new(move |_| player.at_end());
        let live = Memo::new(move |_| work.get() == Some(Work::Writing));
        // The effect keeps its timer, and drops it, which cancels it, when it runs again.
        Effect::new(move |_| {
            let playhead = player.playhead.get();
            if !player.playing.get() {
                return None;
            }
            if at_end.get() {
                if !live.get() {
                    player.playing.set(false);
                }
                return None;
            }
            let run = run.read_untracked();
            let last = playhead.checked_sub(1);
            let last = last.and_then(|last| run.as_ref()?.events.get(last));
            // Events that take no time are passed in one move, and so drawn once.
            let ahead = run.as_ref()?.events.get(playhead..)?;
            let pause = ahead
                .iter()
                .position(|event| dwell(Some(event), live.get()) > 0);
            let next = playhead + pause.map_or(ahead.len(), |at| at + 1);
            let advance = move || player.playhead.set(next);
            Some(Timeout::new(dwell(last, live.get()), advance))
        });
        player
    }

    pub fn at_end(self) -> bool {
        self.playhead.get() >= self.length.get()
    }

    /// Pauses at `playhead`.
    pub fn seek(self, playhead: usize) {
        self.playing.set(false);
        self.playhead.set(playhead.min(self.length.get()));
    }

    /// Plays from the start, unless the visitor wants less motion.
    pub fn autoplay(self) {
        if !browser::matches_media("(prefers-reduced-motion: reduce)") {
            self.playhead.set(0);
            self.playing.set(true);
        }
    }

    fn toggle(self) {
        if !self.playing.get() && self.at_end() {
            self.playhead.set(0);
        }
        self.playing.update(|playing| *playing = !*playing);
    }

    fn step(self, by: isize) {
        self.seek(self.playhead.get().saturating_add_signed(by));
    }
}

/// Milliseconds to stay on an event.
fn dwell(event: Option<&Event>, live: bool) -> u32 {
    let haste = if live { LIVE_HASTE } else { 1 };
    match event {
        Some(Event::Check(check)) if check.outcome.is_rejection() => REJECTION_MS / haste,
        Some(Event::Rewind(_)) => REWIND_MS / haste,
        Some(Event::Token(_)) if !live => TOKEN_MS,
        _ => 0,
    }
}

#[component]
pub fn Transport() -> impl IntoView {
    let instrument = expect_context::<Instrument>();
    let player = instrument.player;
    let act = move |action: fn(Player)| {
        action(player);
        instrument.record_position();
    };
    let next_rejection = move || {
        let rejects =
            |event: &Event| matches!(event, Event::Check(check) if check.outcome.is_rejection());
        instrument.with_run(|run| {
            let found = (1..=run.events.len()).filter(|&after| rejects(&run.events[after - 1]));
            found.min_by_key(|&after| (after <= player.playhead.get(), after))
        })
    };
    let to_rejection = move |_| {
        player.seek(next_rejection().unwrap_or_default());
        instrument.record_position();
    };

    let keys = window_event_listener(ev::keydown, move |event| {
        let target = event
            .target()
            .and_then(|target| target.dyn_into::<web_sys::Element>().ok());
        let on = |selector| {
            target
                .as_ref()
                .is_some_and(|target| target.matches(selector) == Ok(true))
        };
        let action: fn(Player) = match event.key().as_str() {
            _ if event.alt_key() || event.ctrl_key() || event.meta_key() => return,
            " " if on("body, .scrubber, .transcript") => Player::toggle,
            "ArrowLeft" if on("body, .transport button") => |player| player.step(-1),
            "ArrowRight" if on("body, .transport button") => |player| player.step(1),
            _ => return,
        };
        event.prevent_default();
        act(action);
    });
    on_cleanup(move || keys.remove());

    let button = move |label: &'static str, shape, action: fn(Player)| {
        view! {
            <button class="quiet" aria-label=label title=label on:click=move |_| act(action)>
                {icon(shape)}
            </button>
        }
    };
    let scrub = move |event| player.seek(event_target_value(&event).parse().unwrap_or_default());
    let playing = Memo::new(move |_| player.playing.get());
    view! {
        <div class="transport" role="group" aria-label="Playback">
            {button("To the start", shapes::START, |player| player.seek(0))}
            {button("Step back", shapes::BACK, |player| player.step(-1))}
            <button
                class="primary"
                aria-label=move || if playing.get() { "Pause" } else { "Play" }
                on:click=move |_| act(Player::toggle)
            >
                {move || icon(if playing.get() { shapes::PAUSE } else { shapes::PLAY })}
            </button>
            {button("Step forward", shapes::FORWARD, |player| player.step(1))}
            {button("To the end", shapes::END, |player| player.seek(usize::MAX))}
            <input
                class="scrubber"
                type="range"
                aria-label="Playhead"
                max=move || player.length.get()
                prop:value=move || player.playhead.get().min(player.length.get())
                on:input=scrub
                on:change=move |_| instrument.record_position()
            />
            <button class="quiet small next-doubt" disabled=move || next_rejection().is_none() on:click=to_rejection>
                {icon(shapes::REWIND)} "Next doubt"
            </button>
        </div>
    }
}
