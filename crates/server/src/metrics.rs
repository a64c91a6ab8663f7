//! Prometheus metrics. No label names a subject.

use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::problem::{Problem, Result};

type Labels = Vec<(&'static str, String)>;

pub struct Metrics {
    registry: Registry,
    requests: Family<Labels, Histogram>,
    decisions: Family<Labels, Counter>,
    subjects: Family<Labels, Gauge>,
}

impl Default for Metrics {
    fn default() -> Self {
        let from_1_ms_to_8_s = || Histogram::new(exponential_buckets(0.001, 2.0, 14));
        let requests = Family::<Labels, Histogram>::new_with_constructor(from_1_ms_to_8_s);
        let (decisions, subjects) = (Family::default(), Family::default());
        let mut registry = Registry::with_prefix("hoverprint");
        registry.register("request_seconds", "Time to answer a request", requests.clone());
        registry.register("decisions", "Verifications and searches", decisions.clone());
        registry.register("subjects", "Enrolled subjects", subjects.clone());
        Self { registry, requests, decisions, subjects }
    }
}

impl Metrics {
    pub fn time_request(&self, route: &str, status: u16, duration: Duration) {
        let labels = vec![("route", route.to_owned()), ("status", status.to_string())];
        self.requests.get_or_create(&labels).observe(duration.as_secs_f64());
    }

    pub fn count_decision(&self, purpose: &str, outcome: String) {
        let labels = vec![("purpose", purpose.to_owned()), ("outcome", outcome)];
        self.decisions.get_or_create(&labels).inc();
    }

    pub fn set_subjects(&self, gallery: &str, count: usize) {
        self.subjects.get_or_create(&vec![("gallery", gallery.to_owned())]).set(count as i64);
    }

    pub fn render(&self) -> Result<String> {
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry)
            .map_err(Problem::internal)?;
        Ok(text)
    }
}
