use std::fmt::Write;

use doubletake_trace::{
    Method, Settings,
    method::{ALPHA, TAU, TEMPERATURE, WHOLE_SENTENCES},
    noise::Noise,
};

#[test]
fn a_bad_assignment_says_what_is_allowed() {
    for (assignment, message) in [
        ("tau=1.5", "tau must be a number from 0 to 1, not \"1.5\""),
        ("tau=NaN", "tau must be a number from 0 to 1, not \"NaN\""),
        (
            "top_k=2.5",
            "top_k must be a whole number from 0 to 1000, not \"2.5\"",
        ),
        (
            "whole_sentences=maybe",
            "whole_sentences must be on or off, not \"maybe\"",
        ),
        ("tau", "expected KEY=VALUE, such as tau=0.2, not \"tau\""),
        (
            "hint=on",
            "posthoc has no setting called \"hint\"; it has tau, temperature, top_k, top_p, whole_sentences",
        ),
    ] {
        let mut settings = Settings::new(Method::Posthoc);
        assert_eq!(
            settings.assign(assignment).unwrap_err().to_string(),
            message
        );
        assert!(settings.values.is_empty());
    }
}

#[test]
fn resolving_writes_out_every_default_and_changes_no_choice() {
    let mut settings = Settings::default();
    assert_eq!(settings.resolved(Some(0.2)).values["tau"], 0.2);
    settings.assign("tau=0.4").unwrap();
    assert_eq!(settings.resolved(Some(0.2)).get(&TAU), 0.4);
    for method in Method::ALL {
        let resolved = Settings::new(method).resolved(None);
        assert_eq!(resolved.values.len(), method.settings().len());
        assert_eq!(resolved.validate(), Ok(()));
    }
}

#[test]
fn tau_one_cuts_exactly_unless_told_otherwise() {
    let mut settings = Settings::default();
    assert!(settings.is_on(&WHOLE_SENTENCES));
    settings.assign("tau=1").unwrap();
    assert!(!settings.resolved(Some(0.2)).is_on(&WHOLE_SENTENCES));
    settings.assign("whole_sentences=on").unwrap();
    assert!(settings.is_on(&WHOLE_SENTENCES));
}

#[test]
fn a_change_of_method_keeps_the_shared_values() {
    let mut settings = Settings::default();
    settings.assign("tau=0.4").unwrap();
    settings.assign("temperature=1.2").unwrap();
    settings.set_method(Method::Sample);
    assert_eq!(
        (settings.validate(), settings.get(&TEMPERATURE)),
        (Ok(()), 1.2)
    );
}

#[test]
fn reverse_takes_the_settings_of_its_base_in_any_order() {
    let mut settings = Settings::default();
    assert!(settings.assign("alpha=2").is_err());
    settings.assign_all(&["alpha=2", "base=vcd"]).unwrap();
    assert_eq!((settings.base(), settings.get(&ALPHA)), (Method::Vcd, 2.0));
    assert!(settings.resolved(None).values.contains_key("noise_step"));
    settings.assign("base=dola").unwrap();
    assert_eq!((settings.validate(), settings.noise_step()), (Ok(()), None));
    assert_eq!(
        settings.assign("base=opera").unwrap_err().to_string(),
        "base must be one of plain, lead, vcd, memvr, sid, dola, not \"opera\""
    );
}

#[test]
fn one_base_does_not_hand_its_defaults_to_the_next() {
    let mut settings = Settings::new(Method::Vcd).resolved(None);
    assert_ne!(settings.get(&ALPHA), Settings::new(Method::Sid).get(&ALPHA));
    settings.set_method(Method::Sid);
    assert_eq!(
        settings.resolved(None),
        Settings::new(Method::Sid).resolved(None)
    );
}

#[test]
fn the_noise_has_the_published_strength() {
    let noise = Noise::at(500);
    assert!((noise.signal - 0.863).abs() < 5e-4 && (noise.spread - 0.505).abs() < 5e-4);
    let draws = (0..100_000).map(|index| f64::from(noise.apply(0.0, index) / noise.spread));
    let moment = |power| draws.clone().map(|x| x.powi(power)).sum::<f64>() / 1e5;
    for (power, expected, slack) in [(1, 0.0, 0.02), (2, 1.0, 0.02), (4, 3.0, 0.1)] {
        assert!((moment(power) - expected).abs() < slack, "{power}");
    }
}

#[test]
fn the_manual_has_the_declared_settings() {
    let mut table = "| Key | Range | Default | Meaning |\n|---|---|---|---|\n".to_owned();
    let mut listed = Vec::new();
    let methods = [Method::Reverse].into_iter().chain(Method::ALL);
    for setting in methods.flat_map(Method::settings) {
        if listed.contains(&setting.key) {
            continue;
        }
        listed.push(setting.key);
        let mut defaults: Vec<(String, Vec<&str>)> = Vec::new();
        for method in Method::ALL {
            let Some(own) = method.setting(setting.key) else {
                continue;
            };
            let default = if own.key == TAU.key {
                "the verifier's".into()
            } else {
                own.show(own.default)
            };
            match defaults.iter_mut().find(|(value, _)| *value == default) {
                Some((_, methods)) => methods.push(method.name()),
                None => defaults.push((default, vec![method.name()])),
            }
        }
        let defaults: Vec<_> = defaults
            .iter()
            .map(|(value, methods)| format!("{value} ({})", methods.join(", ")))
            .collect();
        let (key, range, help) = (setting.key, setting.range(), setting.help);
        writeln!(
            table,
            "| `{key}` | {range} | {} | {help} |",
            defaults.join("; ")
        )
        .unwrap();
    }
    let manual = include_str!("../../../../docs/methods.md");
    assert!(
        manual.contains(&table),
        "docs/methods.md should have:\n{table}"
    );
}
