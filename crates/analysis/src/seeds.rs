//! A scenario, or each of its variants, over many seeds.

use retry_storm_engine::{Document, Problem, Problems, Scenario};

use crate::comparison::{Comparison, Row};
use crate::figures::Figures;
use crate::spread::{Spread, differs, mean};
use crate::study::{Answer, Question, Runs, Trial, effort};
use crate::words::{list, quoted};

answer! {
    pub struct ManySeeds {
        /// Null until a run has ended.
        pub spread: Option<Spread>,
        pub runs: Vec<Figures>,
    }
}

pub(crate) struct SeedsQuestion {
    trial: Trial,
    seeds: Vec<u32>,
}

impl SeedsQuestion {
    pub fn new(document: Document, seeds: u32) -> Result<Self, Problems> {
        let scenario = document.scenario()?;
        let seeds = effort::seeds(&scenario, seeds)?;
        effort::check(&scenario, seeds.len(), "use fewer seeds")?;
        Ok(Self { trial: Trial::of(document), seeds })
    }
}

impl Question for SeedsQuestion {
    fn answer(&self, runs: &mut Runs) -> Result<Answer, Problems> {
        let ended = self.seeds.iter().filter_map(|seed| runs.figures(&self.trial.with("seed", *seed)));
        let runs: Vec<Figures> = ended.collect::<Result<_, _>>()?;
        Ok(Answer::Seeds(Box::new(ManySeeds { spread: Spread::of(&runs), runs })))
    }

    fn expected_runs(&self) -> usize {
        self.seeds.len()
    }
}

struct Variant {
    name: String,
    scenario: Scenario,
    trial: Trial,
    seeds: Vec<u32>,
}

pub(crate) struct CompareQuestion {
    variants: Vec<Variant>,
    charts: Vec<String>,
}

impl CompareQuestion {
    pub fn new(document: &Document, seeds: u32, charts: Vec<String>) -> Result<Self, Problems> {
        let documents = document.variants()?;
        let total = documents.len() * seeds as usize;
        let variant = |(name, document): (String, Document)| {
            let scenario = document.scenario()?;
            let seeds = effort::seeds(&scenario, seeds)?;
            effort::check(&scenario, total, "use fewer seeds or variants")?;
            Ok(Variant { name, scenario, seeds, trial: Trial::of(document) })
        };
        Ok(Self { variants: documents.into_iter().map(variant).collect::<Result<_, _>>()?, charts })
    }
}

impl Variant {
    fn blame(&self, problems: Problems) -> Problems {
        let reword = |Problem { path, message }| Problem {
            path,
            message: format!("in {}, {message}", quoted(&self.name)),
        };
        Problems(problems.0.into_iter().map(reword).collect())
    }
}

impl Question for CompareQuestion {
    fn answer(&self, runs: &mut Runs) -> Result<Answer, Problems> {
        // The runs that are shown go first, so that a page can draw while the other seeds follow.
        let mut rows = Vec::new();
        for variant in &self.variants {
            let shown = variant.trial.with("seed", variant.seeds[0]).charting(&self.charts);
            if let Some(figures) = runs.get_partial_figures(&shown) {
                let figures = figures.map_err(|problems| variant.blame(problems))?;
                let charts = runs.result(&shown).map(|result| result.charts.clone()).unwrap_or_default();
                rows.push(Row { charts, ..Row::from_figures(&variant.name, &variant.scenario, figures) });
            }
        }
        let mut comparison = Comparison::new(rows);
        let over_seeds = |variant: &Variant| {
            Some(
                runs.sample_seeds(&variant.trial, &variant.seeds)?
                    .map_err(|problems| variant.blame(problems)),
            )
        };
        let samples: Vec<_> = self.variants.iter().map(over_seeds).collect();
        let samples = samples.into_iter().collect::<Option<Result<Vec<_>, _>>>().transpose()?;
        if let Some(samples) = samples.filter(|_| self.variants[0].seeds.len() > 1) {
            for (row, runs) in comparison.rows.iter_mut().zip(&samples).filter(|(_, runs)| runs.len() > 1) {
                row.spread = Spread::of(runs);
            }
            comparison.sentence = crate::comparison::summarize_rows(&comparison.rows);
            comparison.caveats = caveats(&comparison.rows, &samples);
        }
        Ok(Answer::Compare(comparison))
    }

    fn expected_runs(&self) -> usize {
        self.variants.iter().map(|variant| variant.seeds.len()).sum()
    }
}

fn caveats(rows: &[Row], samples: &[Vec<Figures>]) -> Vec<String> {
    let disagreement = |row: &Row| {
        let spread = row.spread.as_ref().filter(|spread| !spread.is_unanimous())?;
        Some(format!("The {} seeds disagree on {}: {}.", spread.seeds, quoted(&row.name), spread.tally()))
    };
    let mut caveats: Vec<String> = rows.iter().filter_map(disagreement).collect();
    let stopped = rows.iter().filter(|row| row.figures.stop.is_some() && !row.figures.is_livelocked());
    let stopped: Vec<String> = stopped.map(|row| quoted(&row.name)).collect();
    if !stopped.is_empty() {
        caveats.push(format!(
            "The figures for {} are of one seed, and end where the run was stopped.",
            list(&stopped)
        ));
    }
    let ties = |what: &str, figure: fn(&Figures) -> Option<f64>| {
        let mut ranked: Vec<(&Row, &Vec<Figures>)> = rows.iter().zip(samples).collect();
        ranked.retain(|(_, runs)| runs.iter().all(|run| run.stop.is_none() && figure(run).is_some()));
        let value = |run: &Figures| figure(run).unwrap_or(0.0);
        ranked.sort_by(|one, other| mean(one.1, value).total_cmp(&mean(other.1, value)));
        let mut groups: Vec<Vec<(&Row, &Vec<Figures>)>> = Vec::new();
        for next in ranked {
            match groups.last_mut() {
                Some(group) if group.iter().all(|member| !differs(member.1, next.1, value)) => {
                    group.push(next)
                }
                _ => groups.push(vec![next]),
            }
        }
        // Only a difference that the table shows can mislead.
        groups.retain(|group| {
            group.iter().any(|member| value(&member.0.figures) != value(&group[0].0.figures))
        });
        let names = |group: &[(&Row, _)]| {
            list(&group.iter().map(|member| quoted(&member.0.name)).collect::<Vec<_>>())
        };
        let sentence =
            |group: &Vec<_>| format!("The difference in {what} between {} is within noise.", names(group));
        groups.iter().map(sentence).collect::<Vec<_>>()
    };
    caveats.extend(ties("success", |run| Some(run.success_percent)));
    caveats.extend(ties("recovery time", |run| run.recovery_seconds));
    caveats.extend(ties("amplification", |run| Some((run.amplification_factor * 100.0).round())));
    caveats
}
