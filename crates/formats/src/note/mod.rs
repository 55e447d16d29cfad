//! The design-review note: what was assumed, what was found, what to set, and how to reproduce it.

mod assumptions;
mod markdown;

use markdown::Markdown;
use retry_storm_analysis::changes::{as_flags, shell_word};
use retry_storm_analysis::review::Review;
use retry_storm_analysis::story::get_outcome_label;
use retry_storm_analysis::tune::{StressResult, Tuning};
use retry_storm_analysis::words::{capitalised, percent, quoted, times};
use retry_storm_engine::{MODEL_VERSION, Problems};

use crate::export::export;
use crate::{link, text_map};

pub fn write(review: &Review) -> Result<String, Problems> {
    let (scenario, mut note) = (review.subject.scenario()?, Markdown::default());
    note.heading(1, &format!("Retry review: {}", scenario.name.as_deref().unwrap_or("unnamed scenario")));
    note.paragraph(&match review.variant {
        Some((_, name)) => format!("This note is about the variant {}.", quoted(name)),
        None => "This note is about the scenario as written, without any variant's changes.".into(),
    });
    note.paragraph(&review.verdict.happened);
    note.paragraph(&review.tuning.sentence);
    note.heading(2, "Assumptions");
    note.bullets(assumptions::assumptions(&scenario));
    note.paragraph("These figures come from a simulation, and hold as far as its assumptions do.");
    comparison(&mut note, review);
    verdict(&mut note, review);
    note.heading(2, "Safe limits");
    if let Some(limits) = &review.map.limits {
        note.paragraph(&format!("These are for the config as it stands. {}", limits.sentence));
        note.code("text", &text_map::draw(review.map));
        note.bullets(&limits.notes);
    }
    note.bullets(review.llm.iter().flat_map(|plan| plan.sentences.iter().skip(1)));
    config(&mut note, review)?;
    reproduce(&mut note, review, scenario.seed.unwrap_or(1))?;
    Ok(note.0)
}

fn comparison(note: &mut Markdown, review: &Review) {
    let table = &review.comparison.table;
    let labels = table.columns.iter().map(|column| column.label.clone());
    let mut rows =
        vec![["Variant".into(), "Outcome".into()].into_iter().chain(labels).collect::<Vec<String>>()];
    for row in &table.rows {
        rows.push(
            [&row.name, &row.outcome.text]
                .into_iter()
                .chain(row.cells.iter().map(|cell| &cell.text))
                .cloned()
                .collect(),
        );
    }
    note.heading(2, "Comparison");
    note.table(&rows);
    note.paragraph(&review.comparison.sentence);
    note.bullets(&review.comparison.caveats);
}

fn verdict(note: &mut Markdown, review: &Review) {
    let verdict = review.verdict;
    note.heading(2, "Verdict");
    note.paragraph(&verdict.account());
    if verdict.best_count > 0 {
        let rows = verdict.remedies[..verdict.best_count as usize]
            .iter()
            .map(|remedy| vec![remedy.sentence.clone(), remedy.price.clone()]);
        note.table(
            &[vec!["Simulated change".into(), "Drawback".into()]].into_iter().chain(rows).collect::<Vec<_>>(),
        );
    }
    if !verdict.other_remedies.is_empty() {
        note.paragraph(&verdict.other_remedies);
    }
}

/// Each stress, with the current config and the best one side by side.
pub fn stress_table(tuning: &Tuning) -> Vec<Vec<String>> {
    let (Some(current), Some(best)) = (&tuning.current, tuning.candidates.first()) else { return Vec::new() };
    let cell = |result: &StressResult| {
        result.outcome.map_or("collapsed".into(), |outcome| {
            format!(
                "{}, {}, {}",
                get_outcome_label(outcome),
                percent(result.success_percent),
                times(result.peak_amplification)
            )
        })
    };
    let header = [
        "Test (outcome, success, peak amplification)",
        "Now",
        if tuning.recommended { "Recommended" } else { "Nearest" },
    ];
    let rows = current
        .results
        .iter()
        .zip(&best.results)
        .map(|(now, best)| vec![capitalised(&now.stress), cell(now), cell(best)]);
    [header.map(String::from).into()].into_iter().chain(rows).collect()
}

fn config(note: &mut Markdown, review: &Review) -> Result<(), Problems> {
    let tuning = review.tuning;
    note.heading(2, "Config");
    note.table(&stress_table(tuning));
    note.bullets(&tuning.notes);
    let Some(best) = tuning.candidates.first().filter(|_| tuning.recommended) else {
        note.paragraph("No config is recommended.");
        return Ok(());
    };
    let tuned = retry_storm_analysis::changes::applied(review.subject, &best.set)?;
    match (review.library, tuned.get(&tuning.layer)) {
        (Some(library), Some(_)) => {
            let exported = export(&tuned, library, Some(&tuning.layer))?;
            note.code(&exported.language, &exported.text);
            note.bullets(exported.gaps.iter().map(ToString::to_string).chain(exported.notes));
        }
        (_, Some(policy)) => {
            note.paragraph(&format!(
                "At {}, in the lab's own terms; name a library to get its config:",
                tuning.layer
            ));
            note.code("json", &format!("{policy:#}"));
        }
        (_, None) => {}
    }
    if !best.set.is_empty() {
        note.paragraph("Every change, as options for the last command below:");
        note.code("text", &as_flags(&best.set));
    }
    Ok(())
}

fn reproduce(note: &mut Markdown, review: &Review, seed: u32) -> Result<(), Problems> {
    note.heading(2, "Reproduce");
    note.paragraph(&format!("Retry Storm Lab, model version {MODEL_VERSION}, seed {seed}."));
    let Ok(fragment) = link::encode(review.document, None) else {
        note.paragraph("The scenario is too large for a link, so keep its file with this note.");
        return Ok(());
    };
    let fragment = format!("#{}", fragment.trim_start_matches('#'));
    if let Some(site) = review.site_url.filter(|site| !site.is_empty()) {
        let has_scheme = ["https://", "http://", "file://"].iter().any(|scheme| site.starts_with(scheme));
        if !has_scheme || site.contains(|letter: char| letter.is_control() || " <>\\".contains(letter)) {
            return Err(Problems::one(
                "site_url",
                "must be an address that starts with https://, http:// or file://",
            ));
        }
        // The page counts from 1, and puts the scenario as written before the default variants.
        let first_number = 1 + usize::from(review.document.scenario()?.variants.is_empty());
        let view_state =
            review.variant.map_or(String::new(), |(index, _)| format!("&variant={}", first_number + index));
        note.link(
            "Open this scenario in the lab",
            &format!("{}{fragment}{view_state}", site.split('#').next().unwrap_or(site)),
        );
    }
    note.code("sh", &format!("retry-storm-lab {} --compare", shell_word(&fragment)));
    if let Some((_, name)) = review.variant
        && let Ok(fragment) = link::encode(review.subject, None)
    {
        note.paragraph(&format!("Only {}:", quoted(name)));
        note.code("sh", &format!("retry-storm-lab {}", shell_word(&format!("#{fragment}"))));
    }
    Ok(())
}
