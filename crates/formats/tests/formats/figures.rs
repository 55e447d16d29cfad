use retry_storm_engine::{Document, presets, simulate};
use retry_storm_formats::figure::FigureRun;
use retry_storm_formats::link::{FigureSettings, Theme};
use retry_storm_formats::svg::{self, Picture};
use retry_storm_formats::{text_chart, timeline_csv};
use serde_json::json;

const HOSTILE: &str = "=1+1</text><script>&\"'\u{1b}[2J\u{ffff}";

fn hostile() -> Document {
    let name = HOSTILE.replace('\u{1b}', "");
    Document(json!({
        "name": HOSTILE, "about": HOSTILE, "duration_s": 20,
        "clients": {&name: {"target": name, "rps": 50, "retry": {"budget": {"kind": "ratio", "percent": 10}}}},
        "services": {&name: {"workers": 1, "work": {"mean_ms": 10}}},
        "faults": {&name: {"target": name, "at_s": 1, "for_s": 5, "fail_percent": 100}},
        "variants": [{"name": HOSTILE}, {"name": "plain", "policy": "none"}]
    }))
}

fn charts(names: &[&str]) -> FigureSettings {
    FigureSettings { charts: Some(names.iter().map(|name| name.to_string()).collect()), ..Default::default() }
}

fn picture(document: &Document, settings: &FigureSettings) -> Picture {
    let run = FigureRun::start(document, settings).unwrap();
    svg::draw(&run.outline.clone(), &run.finish().unwrap(), settings)
}

#[test]
fn names_stay_text_in_a_well_formed_svg() {
    let picture = picture(&hostile(), &charts(&["all"]));
    let xml = roxmltree::Document::parse(&picture.svg).unwrap();
    for node in xml.descendants().filter(|node| node.is_element()) {
        let tag = node.tag_name().name();
        assert!(
            ["svg", "title", "desc", "rect", "text", "line", "polyline", "polygon"].contains(&tag),
            "{tag}"
        );
    }
    let text = |tag| xml.descendants().find(|node| node.has_tag_name(tag)).unwrap().text().unwrap();
    assert_eq!(text("title"), picture.alt);
    assert!(text("text").contains("</text><script>&\"'"));
    assert!(text("desc").contains("first attempts"));
}

#[test]
fn the_svg_follows_the_settings() {
    let settings = FigureSettings {
        variants: Some(vec!["plain".into()]),
        theme: Some(Theme::Dark),
        table: Some(false),
        ..charts(&["success"])
    };
    let (chosen, usual) = (picture(&hostile(), &settings).svg, picture(&hostile(), &Default::default()).svg);
    for (word, is_chosen) in
        [("succeeded", true), ("#16181C", true), ("Amplification", false), ("retries", false)]
    {
        assert_eq!((chosen.contains(word), usual.contains(word)), (is_chosen, !is_chosen), "{word}");
    }
}

#[test]
fn runs_with_nothing_to_show_still_draw() {
    for (client, duration_s) in [
        (json!({"target": "api", "rps": 0}), 60.0),
        (json!({"target": "api", "rps": 1000}), 0.001),
        (json!({"target": "api", "requests": 1}), 60.0),
        (json!({"target": "api", "rps": 0.00001}), 1e8),
    ] {
        let document = Document(
            json!({"duration_s": duration_s, "clients": {"app": client}, "services": {"api": {"rtt_ms": 0}}}),
        )
        .with("variants", json!([{}]))
        .unwrap();
        let svg = picture(&document, &charts(&["all"])).svg;
        assert!(roxmltree::Document::parse(&svg).is_ok() && !svg.contains("NaN"), "{document:?}");
        for chart in &FigureRun::start(&document, &charts(&["all"])).unwrap().finish().unwrap().rows[0].charts
        {
            assert!(text_chart::draw(chart).lines().all(|line| line.chars().count() <= 80), "{document:?}");
        }
    }
}

#[test]
fn wrong_choices_say_what_there_is() {
    let refusal = |settings| FigureRun::start(&hostile(), &settings).err().unwrap().to_string();
    assert!(refusal(charts(&["lod"])).contains("use load, work, queue"));
    assert!(
        refusal(FigureSettings { variants: Some(vec!["x".into()]), ..Default::default() })
            .contains("\"plain\"")
    );
    assert!(
        refusal(FigureSettings { variants: Some(vec!["plain".into(); 200]), ..Default::default() })
            .contains("at most")
    );
}

#[test]
fn a_column_that_one_variant_lacks_is_empty_in_its_rows() {
    let plain = Document(json!({"baseline_rps": 1, "duration_s": 0.1}));
    let guarded = plain.with("clients.app.retry.budget.kind", "grpc").unwrap();
    let [plain, guarded] = [plain, guarded].map(|document| simulate(document).unwrap());
    let text = timeline_csv::write_variants(&[("plain", &plain), ("guarded", &guarded)]);
    let last_cells: Vec<&str> = text.lines().filter_map(|line| line.rsplit(',').next()).collect();
    assert_eq!(last_cells, ["clients.app.retry.budget_percent", "", "100"]);
}

#[test]
fn the_csv_adds_up_and_holds_no_formula() {
    let reports: Vec<_> =
        hostile().variants().unwrap().iter().map(|(_, each)| simulate(each).unwrap()).collect();
    let text = timeline_csv::write_variants(&[(HOSTILE, &reports[0]), ("plain", &reports[1])]);
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
    let rows: Vec<csv::StringRecord> = reader.records().map(Result::unwrap).collect();
    assert!(
        rows.iter().flatten().all(|cell| !cell.starts_with(['=', '+', '-', '@']) && !cell.contains('\u{1b}'))
    );
    let column = rows[0].iter().position(|header| header == "requests").unwrap();
    let requests: u64 =
        rows.iter().filter(|row| &row[0] == "plain").map(|row| row[column].parse::<u64>().unwrap()).sum();
    assert_eq!(requests, reports[1].requests);
}

#[test]
fn variants_with_one_name_can_be_selected_apart() {
    let variants =
        json!([{"name": "a"}, {"name": "a", "set": {"seed": 7}}, {"name": "a (2)"}, {"name": "a"}]);
    let document = hostile().with("variants", variants).unwrap();
    let outline = FigureRun::start(&document, &FigureSettings::default()).unwrap().outline;
    assert_eq!(outline.variants, ["a", "a (3)", "a (2)", "a (4)"]);
    let settings = FigureSettings { variants: Some(vec!["a (3)".into()]), ..Default::default() };
    assert_eq!(FigureRun::start(&document, &settings).unwrap().scenarios[0].seed, Some(7));
}

#[test]
fn the_csv_totals_equal_the_reports_for_every_preset() {
    for document in presets::all() {
        let report = simulate(&document).unwrap();
        let text = timeline_csv::write(&report);
        let mut reader = csv::Reader::from_reader(text.as_bytes());
        let headers = reader.headers().unwrap().clone();
        let rows: Vec<csv::StringRecord> = reader.records().map(Result::unwrap).collect();
        let (name, service) = report.services.iter().next().unwrap();
        for (header, expected) in [
            ("requests", report.requests),
            ("attempts", report.attempts),
            ("succeeded", report.succeeded),
            ("abandoned", report.abandoned),
            (&format!("services.{name}.wasted"), service.wasted),
        ] {
            let column = headers.iter().position(|own| own == header).unwrap();
            let total: u64 = rows.iter().map(|row| row[column].parse::<u64>().unwrap()).sum();
            assert_eq!(total, expected, "{header} in {:?}", document.get("name"));
        }
    }
}

#[test]
fn names_and_captions_are_wrapped_and_never_cut_short() {
    let caption = "再試行によって同じ支払いが二回処理されることがあります。".repeat(30);
    let name = "retries with an idempotency key and a ten percent retry budget on every hop";
    let mut document = presets::find("Double charge").unwrap().with("about", caption.as_str()).unwrap();
    document.set("variants.2.name", json!(name)).unwrap();
    let svg = picture(&document, &FigureSettings::default()).svg;
    let xml = roxmltree::Document::parse(&svg).unwrap();
    let texts = xml.descendants().filter(|node| node.has_tag_name("text"));
    let lines: Vec<&str> = texts.filter_map(|node| Some(node.text()?.trim())).collect();
    assert!(lines.concat().contains(&caption));
    // Once above its chart, and once in the table.
    assert_eq!(lines.join(" ").matches(name).count(), 2);
    // 54 full-width characters fill the 680 px between the margins.
    assert!(lines.iter().all(|line| !line.contains('…') && !line.starts_with('。')));
    assert!(lines.iter().filter(|line| line.contains('。')).all(|line| line.chars().count() <= 54));
}
