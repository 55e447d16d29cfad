use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use retry_storm_engine::{Document, presets, simulate};
use retry_storm_formats::link::{
    FigureSettings, MOST_BYTES, MOST_CHARACTERS, Theme, decode, encode, is_link,
};
use serde_json::json;

fn sample() -> String {
    encode(&presets::find("Never recovers").unwrap(), None).unwrap()
}

fn packed(payload: &[u8]) -> String {
    format!("v1-{}", URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(payload, 1)))
}

fn refusal(text: &str) -> String {
    decode(text).unwrap_err().to_string()
}

#[test]
fn every_preset_fits_a_short_link_that_chat_apps_leave_whole() {
    for preset in presets::all() {
        let link = encode(&preset, None).unwrap();
        assert_eq!(decode(&link).unwrap().scenario, preset.pinned());
        assert!(link.len() < 2_000, "{} characters", link.len());
        assert!(link.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter)));
        assert!(link.ends_with(|letter: char| letter.is_ascii_alphanumeric()));
    }
}

#[test]
fn a_link_gives_the_same_report_and_keeps_the_figure() {
    let document =
        Document(json!({"baseline_rps": 100.0 / 3.0, "seed": 4_000_000_000_u32, "duration_s": 35}));
    let figure = FigureSettings { controls: Some(vec![]), theme: Some(Theme::Dark), ..Default::default() };
    let link = decode(&encode(&document, Some(&figure)).unwrap()).unwrap();
    assert_eq!(simulate(&link.scenario).unwrap(), simulate(&document).unwrap());
    assert_eq!((link.figure, link.notice), (figure, None));
}

#[test]
fn a_link_opens_as_people_paste_it() {
    let link = sample();
    let (start, rest) = link.split_at(70);
    for pasted in [
        format!("https://example.org/lab/?from=chat#{link}"),
        format!("  #{link}\n"),
        format!("<https://example.org/#{link}>."),
        format!("#{start}\r\n  {rest}"),
        format!("#{start}%20{rest}=="),
    ] {
        assert!(is_link(&pasted));
        assert_eq!(decode(&pasted).unwrap(), decode(&link).unwrap());
    }
    assert!(!is_link("v1-scenario.json") && !is_link("notes#1.json"));
}

#[test]
fn view_state_after_the_payload_is_ignored() {
    let fragment = sample();
    for prefix in ["", "#", "https://example.com/lab?a=1&b=2#"] {
        let address = format!("{prefix}{fragment}&view=map&variant=2");
        assert!(is_link(&address), "{address}");
        assert_eq!(decode(&address), decode(&fragment), "{address}");
    }
    assert!(refusal(&format!("#{}&view=map", &fragment[..40])).contains("cut short"));
}

#[test]
fn a_link_cut_anywhere_says_so() {
    let link = sample();
    // The last letters may hold only the spare byte.
    for length in 3..link.len() - 2 {
        assert!(refusal(&link[..length]).contains("cut short"), "at {length}");
    }
}

#[test]
fn one_wrong_letter_never_gives_another_scenario() {
    let (link, whole) = (sample(), decode(&sample()).unwrap());
    for place in 3..link.len() {
        let mut changed = link.clone();
        changed.replace_range(place..=place, if &link[place..=place] == "A" { "B" } else { "A" });
        assert!(decode(&changed).ok().is_none_or(|link| link == whole), "at {place}");
    }
    assert!(refusal(&link.replacen("eJ", "e!", 1)).contains("damaged"));
}

#[test]
fn newer_links_are_told_apart() {
    assert!(refusal(&sample().replacen("v1", "v2", 1)).contains("newer version"));
    assert!(refusal("#section-2").contains("holds no scenario"));
    let other_model = packed(br#"{"model": 99, "scenario": {"baseline_rps": 5}, "figure": {"later": 1}}"#);
    assert!(decode(&other_model).unwrap().notice.unwrap().contains("model version 99"));
    let newer_scenario = decode(&packed(br#"{"model": 1, "scenario": {"version": 99}}"#)).unwrap().scenario;
    assert!(newer_scenario.scenario().unwrap_err().to_string().contains("newer than this build"));
}

#[test]
fn oversized_links_are_refused_both_ways() {
    assert!(refusal(&format!("v1-{}", "A".repeat(MOST_CHARACTERS + 1))).contains("longer than the limit"));
    assert!(refusal(&packed(&vec![b' '; MOST_BYTES + 1])).contains("unpacks to more than"));
    assert!(refusal(&packed(&vec![b'['; 100_000])).contains("damaged"));
    let huge = Document(json!({ "about": "a".repeat(MOST_BYTES) }));
    assert!(encode(&huge, None).unwrap_err().to_string().contains("share it as a file"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_is_refused_in_a_sentence(text in "(#?v[0-9]{1,12}-)?(eJ)?(\\PC|[A-Za-z0-9_%#-]){0,200}") {
        prop_assert!(refusal(&text).starts_with("This link "));
    }

    #[test]
    fn any_name_and_number_come_back_exactly(name in any::<String>(), rps in 0.0..1e8_f64) {
        let document = Document(json!({"name": name, "baseline_rps": rps}));
        prop_assert_eq!(decode(&encode(&document, None).unwrap()).unwrap().scenario, document.pinned());
    }

    #[test]
    fn a_sound_link_with_mangled_contents_opens_or_is_refused(edits in prop::collection::vec(any::<(usize, u8)>(), 1..4)) {
        let scenario = presets::find("Retry budget").unwrap();
        let mut payload = json!({"model": 1, "scenario": scenario, "figure": {"charts": ["all"]}}).to_string().into_bytes();
        for (place, byte) in edits {
            let place = place % payload.len();
            payload[place] = b"0123456789-e.\"x{[,"[usize::from(byte) % 18];
        }
        match decode(&packed(&payload)) {
            Ok(link) => {
                let started = retry_storm_formats::figure::FigureRun::start(&link.scenario, &link.figure);
                prop_assert!(started.map_or_else(|problems| !problems.0.is_empty(), |run| !run.scenarios.is_empty()));
            }
            Err(problems) => prop_assert!(problems.to_string().contains("damaged")),
        }
    }
}
