//! Every preset's map, which infers some cells, against the same map with every cell run.

use std::collections::HashMap;

use rayon::prelude::*;
use retry_storm_analysis::{Job, JobResult, Study};
use retry_storm_engine::{Document, presets};
use serde_json::{Value, from_value, json};

/// The results of one document's jobs, by their changes and adjustment. The two maps share most runs.
type ResultCache = HashMap<String, JobResult>;

fn run_map(
    document: &Document,
    [x_steps, y_steps]: [u32; 2],
    is_full: bool,
    cache: &mut ResultCache,
) -> Value {
    let request = json!({
        "study": "map", "document": document, "x": {"steps": x_steps}, "y": {"steps": y_steps}, "full": is_full
    });
    let mut study = Study::new(from_value(request).unwrap(), None).unwrap();
    while !study.is_done() {
        let jobs: Vec<Job> = std::iter::from_fn(|| study.next_job()).collect();
        let run_job = |job: Job| {
            let (id, key) = (job.id, json!((&job.changes, job.adjustment)).to_string());
            let result = cache.get(&key).cloned().unwrap_or_else(|| job.run());
            (key, JobResult { id, ..result })
        };
        for (key, result) in jobs.into_par_iter().map(run_job).collect::<Vec<_>>() {
            study.accept(result.clone());
            cache.insert(key, result);
        }
    }
    json!(study.answer().unwrap())
}

fn assert_maps_agree(steps: [u32; 2]) {
    let mut differences = Vec::new();
    for document in presets::all() {
        // A batch's map always runs every cell.
        if document.scenario().unwrap().has_only_batches() {
            continue;
        }
        let mut cache = ResultCache::new();
        let [inferred, full] = [false, true].map(|is_full| run_map(&document, steps, is_full, &mut cache));
        let name = document.get("name").unwrap();
        for (row, outcomes) in full["outcome"].as_array().unwrap().iter().enumerate() {
            for (column, expected) in outcomes.as_array().unwrap().iter().enumerate() {
                let (actual, x, y) = (&inferred["outcome"][row][column], &full["x"][column], &full["y"][row]);
                if actual != expected {
                    differences.push(format!("{name} at x={x}, y={y}: {actual}, expected {expected}"));
                }
            }
        }
        if inferred["limits"] != full["limits"] {
            differences.push(format!("{name}: {}, expected {}", inferred["limits"], full["limits"]));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn every_presets_map_agrees_with_the_full_map() {
    assert_maps_agree([8, 20]);
}

#[test]
#[ignore = "takes over ten minutes"]
fn every_presets_map_agrees_with_the_full_map_at_the_default_size() {
    assert_maps_agree([32, 32]);
}
