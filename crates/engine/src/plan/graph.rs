//! What follows from who calls whom: cycles, call paths, and how long a service takes when all is well.

use super::Plan;
use crate::limits;
use crate::scenario::read::Reader;

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Never,
    UnderWay,
    Done,
}

impl Plan {
    pub(super) fn link_services(&mut self, reader: &mut Reader) {
        let (mut visits, mut callees_first) = (vec![Visit::Never; self.services.len()], Vec::new());
        for service in 0..self.services.len() {
            self.visit(service, &mut visits, &mut callees_first, reader);
        }
        if reader.is_clean() && self.number_call_trees(&callees_first, reader) {
            self.count_paths(&callees_first);
            callees_first.iter().for_each(|service| self.estimate_means(*service));
        }
        self.callees_first = callees_first;
    }

    fn visit(&self, index: usize, visits: &mut [Visit], callees_first: &mut Vec<usize>, reader: &mut Reader) {
        if visits[index] != Visit::Never {
            return;
        }
        visits[index] = Visit::UnderWay;
        let service = &self.services[index];
        for (position, call) in service.calls.iter().enumerate() {
            match visits.get(call.target) {
                Some(Visit::UnderWay) => reader.refuse(
                    &format!("services.{}.calls.{position}.target", service.name),
                    &format!(
                        "makes a cycle: \"{}\" already leads to \"{}\"",
                        self.services[call.target].name, service.name
                    ),
                ),
                Some(_) => self.visit(call.target, visits, callees_first, reader),
                None => {}
            }
        }
        visits[index] = Visit::Done;
        callees_first.push(index);
    }

    /// Gives each call in a request's tree its own number, so that a second path to a service is no duplicate.
    fn number_call_trees(&mut self, callees_first: &[usize], reader: &mut Reader) -> bool {
        let mut tree_sizes = vec![1_u64; self.services.len()];
        for &index in callees_first {
            let service = &mut self.services[index];
            for call in &mut service.calls {
                call.place_offset = tree_sizes[index] as u16;
                tree_sizes[index] += tree_sizes[call.target];
            }
            if tree_sizes[index] > limits::CALLS_PER_REQUEST {
                let message = format!(
                    "fan out to {} calls for one request, and the limit is {}",
                    tree_sizes[index],
                    limits::CALLS_PER_REQUEST
                );
                reader.refuse(&format!("services.{}.calls", service.name), &message);
                return false;
            }
        }
        true
    }

    fn count_paths(&mut self, callees_first: &[usize]) {
        for client in &self.clients {
            let mut paths = vec![0; self.services.len()];
            paths[client.target] = 1;
            for &index in callees_first.iter().rev() {
                self.services[index].calls.iter().for_each(|call| paths[call.target] += paths[index]);
            }
            self.services.iter_mut().zip(paths).for_each(|(service, paths)| service.paths.push(paths));
        }
    }

    fn estimate_means(&mut self, index: usize) {
        let service = &self.services[index];
        let reserves = service.reserves_max_tokens();
        let (mut attempts, mut output, mut charged) = (f64::MIN_POSITIVE, 0.0, 0.0);
        for (position, client) in
            self.clients.iter().enumerate().filter(|(position, _)| service.paths[*position] > 0)
        {
            let weight = self.expected_requests_of(position) * service.paths[position] as f64;
            attempts += weight;
            if let Some(tokens) = client.tokens {
                output += weight * tokens.mean_output();
                charged += weight * tokens.get_mean_charge(reserves);
            }
        }
        let call_times = service.calls.iter().map(|call| {
            let callee = &self.services[call.target];
            callee.rtt.ns() + callee.unloaded_ns * callee.miss_share()
        });
        let calls_ns = if service.settings.parallel_calls == Some(true) {
            call_times.fold(0.0, f64::max)
        } else {
            call_times.sum()
        };
        let service = &mut self.services[index];
        service.mean_tokens = charged / attempts;
        service.work_ns = service.work.mean() + service.ns_per_output_token * output / attempts;
        service.unloaded_ns = service.work_ns + calls_ns;
    }
}
