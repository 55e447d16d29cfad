//! The JSON of Prometheus's range queries and of CloudWatch. It is read straight into series, since a
//! tree of a million points would take gigabytes.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer};

use super::time::{Form, Times};
use super::{Export, MOST_CELLS, MOST_READINGS, MOST_SERIES, Series, check_separators};
use crate::import::Unit;
use crate::import::finding::{Finding, Stop};

/// Prometheus's, over all series.
const MOST_LABELS: usize = 500 * MOST_SERIES;

#[derive(Deserialize)]
struct Prometheus {
    /// Absent when only the inside of the reply was saved.
    data: Option<Box<Prometheus>>,
    #[serde(default)]
    result: Vec<Matrix>,
}

#[derive(Deserialize)]
struct Matrix {
    #[serde(default)]
    metric: BTreeMap<String, String>,
    values: Option<Vec<(Scalar, Scalar)>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct CloudWatch {
    #[serde(default)]
    metric_data_results: Vec<MetricData>,
    next_token: Option<String>,
    label: Option<String>,
    #[serde(default)]
    datapoints: Vec<Datapoint>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct MetricData {
    id: Option<String>,
    label: Option<String>,
    timestamps: Vec<Scalar>,
    values: Vec<Scalar>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Datapoint {
    timestamp: Scalar,
    sum: Option<Scalar>,
}

/// A number, a number in quotes or a date, as seconds. NaN is a gap.
struct Scalar(f64);

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_any(Self(f64::NAN))
    }
}

impl Visitor<'_> for Scalar {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a number or a time")
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_u64<E>(self, number: u64) -> Result<Self, E> {
        Ok(Self(number as f64))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Self, E> {
        Ok(Self(number))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self, E> {
        let number = text.parse().ok().or_else(|| Some(Times::default().read(Form::Date, text)?[0]));
        number.map(Self).ok_or_else(|| E::custom("expected a number or a time"))
    }
}

pub(super) fn read(text: &str) -> Result<Option<Export>, Stop> {
    let has_key = |key: &str| text.contains(&format!("\"{key}\""));
    let unreadable = |kind: &str, error| Stop::refuse(format!("not valid {kind} JSON: {error}"));
    check_separators(text, b'{', MOST_READINGS)?;
    check_separators(text, b',', MOST_CELLS)?;
    if has_key("resultType") {
        check_separators(text, b':', MOST_LABELS)?;
        prometheus(serde_json::from_str(text).map_err(|error| unreadable("Prometheus", error))?).map(Some)
    } else if has_key("MetricDataResults") || has_key("Datapoints") {
        cloudwatch(serde_json::from_str(text).map_err(|error| unreadable("CloudWatch", error))?).map(Some)
    } else {
        Ok(None)
    }
}

fn series(name: String, unit: Option<Unit>, points: impl Iterator<Item = (Scalar, Scalar)>) -> Series {
    let mut points: Vec<(f64, f64)> = points.map(|(time, value)| (time.0, value.0)).collect();
    points.retain(|(_, value)| value.is_finite());
    let is_wrong = points.iter().any(|(time, value)| !time.is_finite() || *value < 0.0);
    Series {
        name,
        unit,
        points,
        slip: is_wrong.then(|| "it has a negative value, or one without a time".into()),
    }
}

fn prometheus(reply: Prometheus) -> Result<Export, Stop> {
    let one = |matrix: Matrix| {
        let instant = "this is an instant query, with one value; export a range query (query_range)";
        let values = matrix.values.ok_or(Stop::refuse(instant))?;
        // `rate()` drops the metric's name, so a name that survives is the raw counter's.
        let name = matrix.metric.get("__name__").map_or("", String::as_str);
        let unit = (name.ends_with("_total") || name.ends_with("_count")).then_some(Unit::Counter);
        let labels = matrix.metric.iter().map(|(key, value)| format!("{key}={value}"));
        Ok(series(labels.collect::<Vec<_>>().join(" "), unit, values.into_iter()))
    };
    let matrices = reply.data.map_or(reply.result, |data| data.result);
    let series = matrices.into_iter().map(one).collect::<Result<_, Stop>>()?;
    Ok(Export { finding: Finding::new("traffic from Prometheus"), series, row_step_s: None })
}

fn cloudwatch(reply: CloudWatch) -> Result<Export, Stop> {
    let mut finding = Finding::new("traffic from CloudWatch");
    finding.note("CloudWatch's values were taken to be the Sum for each period.");
    if reply.next_token.is_some() {
        finding.leave_out("The rest of the data: this reply has a NextToken, so it is only one page.");
    }
    let mut all = Vec::new();
    for data in reply.metric_data_results {
        if data.timestamps.len() != data.values.len() {
            return Err(Stop::refuse("its Timestamps and Values differ in length"));
        }
        let name = data.id.into_iter().chain(data.label).collect::<Vec<_>>().join(" ");
        all.push(series(name, Some(Unit::PerRow), data.timestamps.into_iter().zip(data.values)));
    }
    if !reply.datapoints.is_empty() {
        let points: Option<Vec<_>> =
            reply.datapoints.into_iter().map(|point| Some((point.timestamp, point.sum?))).collect();
        let points =
            points.ok_or(Stop::refuse("its Datapoints have no Sum; export them with --statistics Sum"))?;
        all.push(series(reply.label.unwrap_or_default(), Some(Unit::PerRow), points.into_iter()));
    }
    Ok(Export { finding, series: all, row_step_s: None })
}
