//! Every study that a design review needs, run as one. The note itself is written above this crate.

use retry_storm_engine::{Document, Problems};

use crate::comparison::Comparison;
use crate::llm::{LlmPlan, LlmQuestion};
use crate::map::{AxisRequest, MapQuestion, StabilityMap};
use crate::seeds::CompareQuestion;
use crate::shape;
use crate::study::{Answer, Question, Runs};
use crate::support::Target;
use crate::tune::{TuneOptions, TuneQuestion, Tuning};
use crate::verdict::{Verdict, VerdictQuestion};

const SEEDS: u32 = 5;

answer! {
    pub struct Note {
        /// Null until every run is in.
        pub markdown: Option<String>,
    }
}

pub struct Review<'a> {
    /// The whole scenario, whose variants are compared.
    pub document: &'a Document,
    /// What everything but the comparison is about: the variant's document, or else `document`.
    pub subject: &'a Document,
    /// That variant's index and name.
    pub variant: Option<&'a (usize, String)>,
    /// The address of the lab, for a link.
    pub site_url: Option<&'a str>,
    pub library: Option<Target>,
    pub comparison: &'a Comparison,
    pub verdict: &'a Verdict,
    pub map: &'a StabilityMap,
    pub tuning: &'a Tuning,
    pub llm: Option<&'a LlmPlan>,
}

pub type NoteWriter = fn(&Review) -> Result<String, Problems>;

pub(crate) struct ReviewQuestion {
    document: Document,
    subject: Document,
    variant: Option<(usize, String)>,
    site_url: Option<String>,
    library: Option<Target>,
    parts: Vec<Box<dyn Question>>,
    write: NoteWriter,
}

impl ReviewQuestion {
    pub fn new(
        document: Document,
        variant_index: Option<u32>,
        [x, y]: [AxisRequest; 2],
        mut tune: TuneOptions,
        site_url: Option<String>,
        write: NoteWriter,
    ) -> Result<Self, Problems> {
        let (variant, subject) = match variant_index.map(|index| index as usize) {
            None => (None, document.clone()),
            Some(index) => {
                let variants = document.variants()?;
                let message = format!("must be an index from 0 to {}, not {index}", variants.len() - 1);
                let (name, subject) =
                    variants.into_iter().nth(index).ok_or(Problems::one("variant", message))?;
                (Some((index, name)), subject)
            }
        };
        let scenario = subject.scenario()?;
        // The note ends in a config to paste, so by default it keeps to the library in use.
        let caller = crate::tune::choose_caller(&scenario, tune.caller.as_deref())?;
        let own_library = caller.main_layer().and_then(|layer| Target::of(&layer.policy));
        let library = tune.library.as_deref().map(Target::find).transpose()?.or(own_library);
        tune.library = library.map(|library| library.word().into());
        let mut parts: Vec<Box<dyn Question>> = vec![
            Box::new(CompareQuestion::new(&document, SEEDS, Vec::new())?),
            Box::new(VerdictQuestion::new(&subject, None)?),
            Box::new(MapQuestion::new(subject.clone(), x, y, false)?),
            Box::new(TuneQuestion::new(&subject, &tune)?),
        ];
        if shape::uses_tokens(&scenario) {
            parts.push(Box::new(LlmQuestion::new(&subject)?));
        }
        Ok(Self { document, subject, variant, site_url, library, parts, write })
    }
}

impl Question for ReviewQuestion {
    fn answer(&self, runs: &mut Runs) -> Result<Answer, Problems> {
        let answers = self.parts.iter().map(|part| part.answer(runs)).collect::<Result<Vec<_>, _>>()?;
        let markdown = match &answers[..] {
            [
                Answer::Compare(comparison),
                Answer::Verdict(verdict),
                Answer::Map(map),
                Answer::Tune(tuning),
                rest @ ..,
            ] if runs.are_all_in() => {
                let llm = if let [Answer::Llm(plan)] = rest { Some(&**plan) } else { None };
                let (document, site_url, library) = (&self.document, self.site_url.as_deref(), self.library);
                Some((self.write)(&Review {
                    document,
                    subject: &self.subject,
                    variant: self.variant.as_ref(),
                    site_url,
                    library,
                    comparison,
                    verdict,
                    map,
                    tuning,
                    llm,
                })?)
            }
            _ => None,
        };
        Ok(Answer::Note(Note { markdown }))
    }

    fn expected_runs(&self) -> usize {
        self.parts.iter().map(|part| part.expected_runs()).sum()
    }
}
