use super::{Caller, Planner};
use crate::limits;
use crate::random::Spread;
use crate::scenario::{Arrivals, Client, TokenCount, Traffic, TrafficShape};
use crate::time::Time;

#[derive(Clone)]
pub(crate) struct ClientPlan {
    pub name: String,
    pub target: usize,
    pub load: Load,
    pub start: Time,
    pub start_spread: Time,
    pub instances: u32,
    pub tokens: Option<TokenPlan>,
    pub outer_layer: u16,
    /// What open traffic is expected to send in the run.
    pub(super) open_requests: f64,
}

#[derive(Clone)]
pub(crate) enum Load {
    /// `points` are times and rates, at least one.
    Open {
        points: Vec<(Time, f64)>,
        ramps: bool,
        is_even: bool,
    },
    Fleet {
        users: u32,
        think: Time,
    },
    Batch {
        requests: u32,
        concurrency: u32,
    },
}

#[derive(Clone, Copy)]
pub(crate) struct TokenPlan {
    pub input: Spread,
    pub output: Spread,
    pub max_output: Option<u32>,
}

impl TokenPlan {
    /// The mean tokens that a rate limit charges for one attempt.
    pub fn get_mean_charge(&self, reserves_max_tokens: bool) -> f64 {
        self.input.mean()
            + self.max_output.filter(|_| reserves_max_tokens).map_or(self.mean_output(), f64::from)
    }
    pub fn mean_output(&self) -> f64 {
        self.output.mean().min(self.max_output.map_or(f64::MAX, f64::from))
    }
}

impl ClientPlan {
    pub fn batch_size(&self) -> Option<u32> {
        if let Load::Batch { requests, .. } = self.load { Some(requests) } else { None }
    }

    /// A fleet's users or a batch's concurrency. More than one client may have is refused elsewhere.
    pub(super) fn most_at_once(&self) -> u32 {
        match self.load {
            Load::Open { .. } => 0,
            Load::Fleet { users: count, .. } | Load::Batch { concurrency: count, .. } => {
                count.min(limits::USERS)
            }
        }
    }
}

impl Planner<'_> {
    pub(super) fn clients(&mut self) -> Vec<ClientPlan> {
        let clients = &self.scenario.clients;
        if clients.is_empty() {
            let example = r#"needs at least one, such as {"app": {"target": "api", "rps": 100}}; or use the short form, with `baseline_rps`"#;
            self.refuse("clients", "", example);
        }
        clients.iter().map(|(name, client)| self.client(name, client)).collect()
    }

    fn client(&mut self, name: &str, client: &Client) -> ClientPlan {
        let path = format!("clients.{name}");
        let target = self.target(&path, client.target.as_deref());
        let instances = client.instances.unwrap_or(1);
        ClientPlan {
            name: name.into(),
            target,
            load: self.load(&path, client),
            start: Time::from_seconds(client.start_s.unwrap_or(0.0)),
            start_spread: Time::from_seconds(client.start_spread_s.unwrap_or(0.0)),
            instances,
            open_requests: 0.0,
            tokens: client.tokens.as_ref().map(|tokens| TokenPlan {
                input: self.token_count(&format!("{path}.tokens.input"), tokens.input.as_ref()),
                output: self.token_count(&format!("{path}.tokens.output"), tokens.output.as_ref()),
                max_output: tokens.max_tokens,
            }),
            outer_layer: self.hop(
                &path,
                client.retry.as_ref(),
                Caller::Client,
                (name, target),
                instances,
                client.sent_method(),
            ),
        }
    }

    fn load(&mut self, path: &str, client: &Client) -> Load {
        const KINDS: [&str; 4] = ["rps", "traffic", "users", "requests"];
        let given = [
            client.rps.is_some(),
            client.traffic.is_some(),
            client.users.is_some(),
            client.requests.is_some(),
        ];
        let mut kinds = KINDS.into_iter().zip(given).filter(|(_, is_set)| *is_set).map(|(key, _)| key);
        let Some(kind) = kinds.next() else {
            self.refuse_lack(path, &KINDS, "needs its load: `rps`, `traffic`, `users` or `requests`");
            return Load::Batch { requests: 0, concurrency: 0 };
        };
        for other in kinds {
            self.refuse(path, other, &format!("does not go with `{kind}`; a client has one kind of load"));
        }
        let is_open = matches!(kind, "rps" | "traffic");
        let strays = [
            ("arrivals", client.arrivals.is_some() && !is_open),
            ("think_ms", client.think_ms.is_some() && client.users.is_none()),
            ("concurrency", client.concurrency.is_some() && client.requests.is_none()),
            ("start_spread_s", client.start_spread_s.is_some_and(|spread| spread > 0.0) && is_open),
        ];
        self.refuse_set(path, &strays, &format!("has no meaning for a client with `{kind}`"));
        let is_even = client.arrivals == Some(Arrivals::Even);
        if let Some(users) = client.users {
            Load::Fleet { users, think: Time::from_ms(client.think_ms.unwrap_or(0.0)) }
        } else if let Some(requests) = client.requests {
            let concurrency = client.concurrency.unwrap_or(requests).min(requests);
            if client.concurrency.is_none() && requests > limits::USERS {
                self.refuse(
                    path,
                    "concurrency",
                    &format!("is needed for a batch of over {} items", limits::USERS),
                );
            }
            Load::Batch { requests, concurrency }
        } else if let Some(traffic) = &client.traffic {
            let points = self.traffic_points(&format!("{path}.traffic.points"), traffic);
            Load::Open { points, ramps: traffic.shape == Some(TrafficShape::Ramps), is_even }
        } else {
            Load::Open { points: vec![(Time::ZERO, client.rps.unwrap_or(0.0))], ramps: false, is_even }
        }
    }

    fn traffic_points(&mut self, path: &str, traffic: &Traffic) -> Vec<(Time, f64)> {
        if traffic.points.is_empty() {
            self.refuse(path, "", r#"needs at least one, such as [{"at_s": 0, "rps": 100}]"#);
        }
        if traffic.points.is_empty()
            || !self.reader.count_fits(path, traffic.points.len(), limits::TRAFFIC_POINTS)
        {
            return vec![(Time::ZERO, 0.0)];
        }
        let mut points: Vec<(Time, f64)> = Vec::new();
        for (index, point) in traffic.points.iter().enumerate() {
            let (at, latest) = (
                Time::from_seconds(point.at_s.unwrap_or(0.0)),
                points.last().map_or(Time::ZERO, |last| last.0),
            );
            if point.at_s.is_none() || point.rps.is_none() || at < latest {
                let path = format!("{path}.{index}");
                self.require(&path, "at_s", point.at_s, "its time");
                self.require(&path, "rps", point.rps, "its rate");
                self.refuse_set(
                    &path,
                    &[("at_s", point.at_s.is_some() && at < latest)],
                    "is earlier than the point before it",
                );
            }
            points.push((at.max(latest), point.rps.unwrap_or(0.0) * traffic.scale.unwrap_or(1.0)));
        }
        points
    }

    fn token_count(&mut self, path: &str, count: Option<&TokenCount>) -> Spread {
        match count {
            None => Spread::Fixed(0.0),
            Some(TokenCount::Usual(count)) => Spread::Fixed((*count).into()),
            Some(TokenCount::Other(spread)) => self.spread(
                path,
                spread.dist,
                [spread.mean, spread.median, spread.p99],
                ["mean", "median", "p99"],
                1.0,
            ),
        }
    }
}
