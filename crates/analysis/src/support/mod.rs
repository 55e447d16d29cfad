//! What each library or proxy can be configured to do. Exports write it, and the tuner keeps to it.

pub mod codes;
mod libraries;
mod proxies;
mod wanted;

use retry_storm_engine::Problems;
use retry_storm_engine::scenario::{Limit, Method, Policy};
use wanted::Wanted;

use crate::explain::facts_over;
use crate::words::quoted;

message! {
    #[derive(Copy, Eq)]
    #[serde(rename_all = "lowercase")]
    #[cfg_attr(feature = "typescript", ts(rename = "ExportTarget"))]
    pub enum Target {
        Openai,
        Anthropic,
        Tenacity,
        Urllib3,
        Botocore,
        Grpc,
        Envoy,
        Istio,
        Polly,
        Resilience4j,
    }
}

answer! {
    /// Something that a target cannot express, and what it does instead.
    pub struct Gap {
        /// The policy key.
        pub key: String,
        pub wanted: String,
        pub instead: String,
    }
}

impl std::fmt::Display for Gap {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}: {} → {}", self.key, self.wanted, self.instead)
    }
}

impl Target {
    pub const ALL: [Self; 10] = [
        Self::Openai,
        Self::Anthropic,
        Self::Tenacity,
        Self::Urllib3,
        Self::Botocore,
        Self::Grpc,
        Self::Envoy,
        Self::Istio,
        Self::Polly,
        Self::Resilience4j,
    ];

    pub fn word(self) -> &'static str {
        match self {
            Self::Openai => "openai",
            Self::Anthropic => "anthropic",
            Self::Tenacity => "tenacity",
            Self::Urllib3 => "urllib3",
            Self::Botocore => "botocore",
            Self::Grpc => "grpc",
            Self::Envoy => "envoy",
            Self::Istio => "istio",
            Self::Polly => "polly",
            Self::Resilience4j => "resilience4j",
        }
    }

    /// Finds a target by its word, or by the name of one of its profiles.
    pub fn find(name: &str) -> Result<Self, Problems> {
        let lower = name.to_lowercase();
        let family = match lower.split(['-', '@']).next().unwrap_or_default() {
            "dotnet" => "polly",
            "boto3" => "botocore",
            "requests" => "urllib3",
            family => family,
        };
        Self::ALL.into_iter().find(|target| target.word() == family).ok_or_else(|| {
            let known = Self::ALL.map(Self::word).join(", ");
            Problems::one("", format!("there is no exporter for {}; choose from {known}", quoted(name)))
        })
    }

    /// The target that the policy's profile belongs to, if any.
    pub fn of(policy: &Policy) -> Option<Self> {
        Self::find(policy.profile.as_deref()?).ok()
    }

    /// The nearest policy that it can be configured for: what runs once the export is pasted.
    pub fn fit(self, policy: &Policy, method: Method) -> Policy {
        let wanted = Wanted::new(policy, method, Self::of(policy) == Some(self));
        let fitted = match self {
            Self::Openai => libraries::sdk(&wanted, "openai-python"),
            Self::Anthropic => libraries::sdk(&wanted, "anthropic-python"),
            Self::Botocore => libraries::sdk(&wanted, "botocore"),
            Self::Tenacity => libraries::tenacity(&wanted),
            Self::Urllib3 => libraries::urllib3(&wanted),
            Self::Polly => libraries::polly(&wanted),
            Self::Resilience4j => libraries::resilience4j(&wanted),
            Self::Grpc => proxies::grpc(&wanted),
            Self::Envoy => proxies::envoy(&wanted),
            Self::Istio => proxies::istio(&wanted),
        };
        fitted.resolved()
    }

    /// Every way in which `fit` behaves differently from the policy.
    pub fn gaps(self, policy: &Policy, method: Method) -> Vec<Gap> {
        gaps_between(policy, &self.fit(policy, method), method)
    }
}

/// The ways in which two policies behave differently, over the attempts that both make.
pub fn gaps_between(wanted: &Policy, instead: &Policy, method: Method) -> Vec<Gap> {
    let attempts =
        |policy: &Policy| policy.resolved().max_attempts.and_then(Limit::usual).unwrap_or(u32::MAX);
    let shared = attempts(wanted).min(attempts(instead));
    std::iter::zip(facts_over(wanted, method, shared), facts_over(instead, method, shared))
        .filter(|(wanted, instead)| wanted != instead)
        .map(|(wanted, instead)| Gap { key: wanted.key, wanted: wanted.text, instead: instead.text })
        .collect()
}
