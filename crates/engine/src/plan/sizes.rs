//! The stated limits that concern a scenario as a whole.

use super::Plan;
use crate::limits;
use crate::scenario::Scenario;
use crate::scenario::read::Reader;

/// Checked before planning, whose cost grows with these.
pub(super) fn counts_fit(scenario: &Scenario, reader: &mut Reader) -> bool {
    let sizes = [
        ("clients", scenario.clients.len(), limits::CLIENTS),
        ("services", scenario.services.len(), limits::SERVICES),
        ("faults", scenario.faults.len(), limits::FAULTS),
        ("variants", scenario.variants.len(), limits::VARIANTS),
        ("controls", scenario.controls.len(), limits::LISTED),
        ("expect", scenario.expect.len(), limits::LISTED),
    ];
    sizes.into_iter().filter(|(path, size, most)| !reader.count_fits(path, *size, *most)).count() == 0
}

impl Plan {
    pub(super) fn check_totals(&self, reader: &mut Reader) {
        let (requests, most) = (self.expected_requests(), limits::REQUESTS);
        if requests > most as f64 && reader.is_clean() {
            let message = format!(
                "this run would make about {} requests, and the limit is {most}; shorten it, or scale the load and the capacity down together",
                requests as u64
            );
            reader.refuse("duration_s", &message);
        }
        let mut check = |total: u64, most: u64, path: &str, what: &str, advice: &str| {
            if total > most {
                reader.refuse(path, &format!("{total} {what}, and the limit is {most}; {advice}"));
            }
        };
        let users = self.clients.iter().map(|client| u64::from(client.most_at_once())).sum();
        let what = "users and batch items can send at once";
        check(users, limits::ALL_USERS, "clients", what, "lower `users` or `concurrency`");

        let guarded = || self.layers.iter().filter(|layer| layer.has_guards);
        let instances = guarded().map(|layer| u64::from(layer.instances)).sum();
        let what = "instances keep a budget, breaker or limit, counting each layer";
        check(instances, limits::GUARDED_INSTANCES, "clients", what, "lower `instances`");
        let what = "layers keep a budget, breaker or limit, counting those of `calls`";
        check(guarded().count() as u64, limits::GUARDED_LAYERS, "clients", what, "leave some out");

        // A cache of the default size is too small to matter.
        let entries = self.services.iter().filter_map(|service| service.settings.cache.as_ref()?.entries);
        check(
            entries.map(u64::from).sum(),
            limits::CACHE_ENTRIES,
            "services",
            "entries are cached",
            "lower `entries`",
        );
    }
}
