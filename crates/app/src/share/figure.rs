//! The annotated caption and chart as one SVG. It uses only attributes that slide programs read.

use std::fmt::Write;

use trace::{Run, View};
use wasm_bindgen::JsValue;
use web_sys::CanvasRenderingContext2d;

use crate::{
    browser::data_url,
    instrument::{
        heading,
        insight::Lane,
        plot::{Axis, rise},
        provenance,
        text::{self, Judgement, Kind, Piece},
        un_source,
    },
    raster,
    subject::Subject,
    words::{points, short},
};

pub const MEDIA_TYPE: &str = "image/svg+xml";

const WIDTH: f64 = 1200.0;
const MARGIN: f64 = 36.0;
const PICTURE: f64 = 300.0;
const TEXT_LEFT: f64 = 2.0 * MARGIN + PICTURE;
const LINE: f64 = 36.0;
const LANE: f64 = 70.0;
const CHART_LEFT: f64 = MARGIN + 84.0;
const CHART_WIDTH: f64 = WIDTH - CHART_LEFT - MARGIN - 56.0;

// The light theme's colours.
const INK: &str = "#1e2024";
const SOFT: &str = "#595b62";
const PASS: &str = "#0c5c99";
const DOUBT: &str = "#a82616";
const DOUBT_WASH: &str = "#fceae6";
const HEAT: &str = "#f5b72e";
const METHOD: &str = "#6b3fa0";
const HEAT_LINE: &str = "#b97f00";

/// A size and a family.
#[derive(Clone, Copy)]
struct Font(f64, &'static str);

const BODY: Font = Font(20.0, "Georgia, serif");
const SMALL: Font = Font(12.0, "Helvetica, Arial, sans-serif");

pub struct Figure {
    pub svg: String,
    pub width: u32,
    pub height: u32,
}

pub fn draw(
    run: &Run,
    view: &View,
    tau: f64,
    subject: &Subject,
    jpeg: &[u8],
) -> Result<Figure, JsValue> {
    let mut sheet = Sheet {
        svg: String::new(),
        ruler: raster::canvas()?.1,
    };
    let picture = data_url("image/jpeg", jpeg);
    _ = write!(
        sheet.svg,
        r#"<image x="{MARGIN}" y="{MARGIN}" width="{PICTURE}" height="{PICTURE}" preserveAspectRatio="xMidYMin" xlink:href="{picture}"/>"#
    );
    let top = sheet.small_print(
        &format!("{} · {}", heading(run), provenance(run)),
        TEXT_LEFT,
        MARGIN + 10.0,
    );
    let bottom = sheet.caption(&text::pieces(&run.events, view, tau), top + 20.0);
    let mut y = sheet.chart(run, view, tau, bottom.max(MARGIN + PICTURE) + MARGIN) + MARGIN;
    if let Some(score) = run.score.as_ref().filter(|_| view.end.is_some()) {
        let [p, r, f] = [score.precision, score.recall, score.f].map(points);
        let words = format!("HalFscore, an offline estimate: precision {p}, recall {r}, F {f}.");
        y = sheet.small_print(&words, MARGIN, y);
    }
    let lined = Lane::of(run).map(|lane| format!("A line over a token: {}. ", lane.legend));
    y = sheet.small_print(
        &format!(
            "Deeper shades are higher entropy. {}{}",
            lined.unwrap_or_default(),
            un_source(run)
        ),
        MARGIN,
        y,
    );
    let credit = match subject {
        Subject::Gallery(photograph) => format!(
            " Photograph: {}, {}.",
            photograph.author, photograph.licence
        ),
        Subject::Own(_) => String::new(),
    };
    let height =
        (sheet.small_print(&format!("Made with Doubletake.{credit}"), MARGIN, y) + 12.0).ceil();
    let svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}"><rect width="100%" height="100%" fill="#fff"/>{}</svg>"##,
        sheet.svg
    );
    Ok(Figure {
        svg,
        width: WIDTH as u32,
        height: height as u32,
    })
}

struct Sheet {
    svg: String,
    ruler: CanvasRenderingContext2d,
}

impl Sheet {
    fn measure(&self, text: &str, Font(size, family): Font) -> f64 {
        self.ruler.set_font(&format!("{size}px {family}"));
        self.ruler
            .measure_text(text)
            .map_or(0.0, |metrics| metrics.width())
    }

    /// `textLength` keeps the layout where the viewer has other fonts.
    fn text(&mut self, text: &str, x: f64, y: f64, font: Font, colour: &str) {
        let (length, Font(size, family)) = (self.measure(text, font), font);
        _ = write!(
            self.svg,
            r#"<text x="{x:.1}" y="{y:.1}" font-size="{size}" font-family="{family}" fill="{colour}" textLength="{length:.1}" lengthAdjust="spacingAndGlyphs">{}</text>"#,
            escape(text)
        );
    }

    fn fill(&mut self, path: &str, colour: &str, opacity: f64) {
        _ = write!(
            self.svg,
            r#"<path d="{path}" fill="{colour}" fill-opacity="{opacity}"/>"#
        );
    }

    fn stroke(&mut self, path: &str, colour: &str, attributes: &str) {
        _ = write!(
            self.svg,
            r#"<path d="{path}" fill="none" stroke="{colour}" {attributes}/>"#
        );
    }

    /// Wraps at the right margin, and returns the next free baseline.
    fn small_print(&mut self, text: &str, x: f64, mut y: f64) -> f64 {
        let mut line = String::new();
        for word in text.split_inclusive(' ') {
            if x + self.measure(&format!("{line}{word}"), SMALL) > WIDTH - MARGIN {
                self.text(std::mem::take(&mut line).trim_end(), x, y, SMALL, SOFT);
                y += 1.5 * SMALL.0;
            }
            line += word;
        }
        self.text(&line, x, y, SMALL, SOFT);
        y + 1.5 * SMALL.0
    }

    /// Returns the last baseline.
    fn caption(&mut self, pieces: &[Piece], mut y: f64) -> f64 {
        let space = self.measure(" ", BODY);
        let mut x = TEXT_LEFT;
        for word in pieces.chunk_by(|_, next| !next.spaced) {
            let mut needed: f64 = word.iter().map(|piece| self.width(piece)).sum();
            for piece in word {
                let (width, mut gap) = (self.width(piece), if piece.spaced { space } else { 0.0 });
                // A word stays whole unless it is longer than a line.
                if x > TEXT_LEFT && x + gap + needed.max(width) > WIDTH - MARGIN {
                    (x, y, gap) = (TEXT_LEFT, y + LINE, 0.0);
                }
                self.piece(piece, x + gap, y, gap);
                x += gap + width;
                needed = 0.0;
            }
        }
        y
    }

    fn width(&self, piece: &Piece) -> f64 {
        match piece.kind {
            Kind::Token { .. } => self.measure(&piece.text, BODY),
            Kind::Mark | Kind::Note => self.measure(&piece.text, SMALL) + 3.0,
        }
    }

    /// `gap` is the space before it, which lines and washes bridge.
    fn piece(&mut self, piece: &Piece, x: f64, y: f64, gap: f64) {
        let right = x + self.width(piece);
        let block = |left: f64| format!("M{left:.1} {:.1}H{right:.1}v25H{left:.1}z", y - 19.0);
        let rule = |left: f64, drop: f64| format!("M{left:.1} {:.1}H{right:.1}", y + drop);
        let colour = match piece.judgement {
            Some(Judgement::Passed) => PASS,
            Some(_) => DOUBT,
            None => SOFT,
        };
        let opens = matches!(piece.kind, Kind::Token { opens: true, .. });
        let left = if opens { x } else { x - gap };
        match piece.kind {
            Kind::Token { .. } if piece.removed.is_some() => {
                self.fill(&block(left), DOUBT_WASH, 1.0);
                self.text(&piece.text, x, y, BODY, SOFT);
                self.stroke(&rule(left, -6.0), DOUBT, "");
            }
            Kind::Token { heat, acted, .. } => {
                self.fill(&block(x), HEAT, [0.0, 0.07, 0.16, 0.29, 0.48, 0.8][heat]);
                self.text(&piece.text, x, y, BODY, INK);
                if acted {
                    self.stroke(&rule(x, -19.0), METHOD, r#"stroke-width="2""#);
                }
                let line = rule(left, 7.0);
                match piece.judgement {
                    Some(Judgement::Passed) => self.stroke(&line, colour, ""),
                    Some(_) => {
                        self.stroke(&line, colour, r#"stroke-width="2" stroke-dasharray="3 2""#)
                    }
                    None => {}
                }
            }
            Kind::Mark => self.text(&piece.text, x + 2.0, y - 7.0, SMALL, colour),
            Kind::Note => self.text(&piece.text, x, y - 2.0, SMALL, colour),
        }
    }

    /// Returns its bottom edge.
    fn chart(&mut self, run: &Run, view: &View, tau: f64, top: f64) -> f64 {
        let axis = Axis::of(run);
        let paths = axis.paths(view, tau, CHART_WIDTH, LANE);
        let lower = top + LANE + 16.0;
        let entropy_range = format!("0 to {} nats", axis.most_entropy);
        self.lane("Entropy", &entropy_range, top, &paths.bands, |sheet| {
            sheet.fill(&paths.kept_entropy, HEAT_LINE, 1.0);
            sheet.fill(&paths.discarded_entropy, HEAT_LINE, 0.45);
        });
        self.lane(
            "⟨UN⟩",
            "0 to 1, √ scale",
            lower,
            &paths.bands,
            |sheet| {
                let y = (1.0 - rise(tau)) * LANE;
                sheet.stroke(&paths.stems, "#b5b0a5", "");
                sheet.stroke(
                    &format!("M0 {y:.1}H{CHART_WIDTH}"),
                    INK,
                    r#"stroke-dasharray="5 4""#,
                );
                sheet.stroke(
                    &paths.below,
                    PASS,
                    r#"stroke-width="7" stroke-linecap="round""#,
                );
                sheet.stroke(
                    &paths.above,
                    DOUBT,
                    r#"stroke-width="9" stroke-linecap="square""#,
                );
                sheet.text(
                    &format!("τ {}", short(tau)),
                    CHART_WIDTH + 8.0,
                    y + 4.0,
                    SMALL,
                    INK,
                );
            },
        );
        let Some(lane) = Lane::of(run) else {
            return lower + LANE;
        };
        let lowest = lower + LANE + 16.0;
        self.lane(lane.name, lane.range, lowest, "", |sheet| {
            sheet.fill(&paths.method_acted, METHOD, 1.0);
            sheet.fill(&paths.method_idle, METHOD, 0.35);
        });
        lowest + LANE
    }

    fn lane(
        &mut self,
        name: &str,
        range: &str,
        top: f64,
        bands: &str,
        content: impl Fn(&mut Self),
    ) {
        self.text(name, MARGIN, top + LANE / 2.0, SMALL, INK);
        self.text(
            range,
            MARGIN,
            top + LANE / 2.0 + 14.0,
            Font(10.0, SMALL.1),
            SOFT,
        );
        _ = write!(self.svg, r#"<g transform="translate({CHART_LEFT} {top})">"#);
        self.fill(bands, DOUBT_WASH, 1.0);
        self.stroke(&format!("M0 {LANE}H{CHART_WIDTH}"), SOFT, "");
        content(self);
        self.svg += "</g>";
    }
}

/// Text for XML or an HTML attribute. XML allows no control characters, even escaped.
pub fn escape(text: &str) -> String {
    let text = text.replace(
        |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'),
        " ",
    );
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
