//! Pictures and runs on their way through a link.

use engine::{Precision, Tile, go_on, shareable};
use pollster::block_on;
use trace::{Event, MAX_JPEG, Method, Picture, Run, Settings, Verdict, link};

use crate::{fixture, tiny};

fn gallery(name: &str) -> Vec<u8> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../www/gallery");
    std::fs::read(format!("{folder}/{name}")).expect(name)
}

#[test]
fn a_shareable_picture_is_small_and_close_to_the_tile() {
    for name in ["dogs.jpg", "pagoda.jpg"] {
        let jpeg = shareable(&gallery(name)).unwrap();
        assert!(jpeg.len() <= MAX_JPEG, "{name}: {}", jpeg.len());
        let [before, after] = [&gallery(name), &jpeg].map(|file| Tile::decode(file).unwrap());
        let pairs = before.pixels().iter().zip(after.pixels());
        let error: usize = pairs.map(|(a, b)| usize::from(a.abs_diff(*b))).sum();
        assert!(error < 6 * before.pixels().len(), "{name}: {error}");
    }
}

#[test]
fn a_shareable_picture_has_no_metadata() {
    let secret = b"Exif\0\0taken at home";
    let segment = [&[0xff, 0xe1, 0, secret.len() as u8 + 2][..], secret].concat();
    let original = gallery("cat.jpg");
    let tagged = [&original[..2], &segment, &original[2..]].concat();
    assert_eq!(shareable(&tagged).unwrap(), shareable(&original).unwrap());
}

#[test]
fn a_linked_run_reproduces_unless_it_was_edited() {
    let (engine, _) = tiny(Precision::Int8);
    let jpeg = shareable(&fixture("picture.png")).unwrap();
    let features = block_on(engine.encode(&Tile::decode(&jpeg).unwrap(), go_on)).unwrap();
    let settings = Settings {
        max_tokens: 12,
        ..Settings::new(Method::Sample)
    };
    let mut run = Run::new(Picture::Own { jpeg }, engine.source().clone(), settings);
    block_on(engine.caption(
        &features,
        &run.settings,
        |event| run.events.push(event),
        go_on,
    ))
    .unwrap();

    let mut linked = link::decode(&link::encode(&run)).unwrap();
    assert_eq!(
        block_on(engine.reproduce(&features, &linked, go_on)).unwrap(),
        Verdict::Identical
    );
    let Event::Token(token) = &mut linked.events[3] else {
        panic!("{linked:?}")
    };
    token.entropy += 0.1;
    let verdict = block_on(engine.reproduce(&features, &linked, go_on)).unwrap();
    assert!(
        matches!(&verdict, Verdict::Differs(at) if at.token == 4),
        "{verdict:?}"
    );
}
