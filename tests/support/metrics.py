"""Reads `/metrics` with Prometheus's own parser."""

from prometheus_client.parser import text_string_to_metric_families


class Metrics:
    def __init__(self, response):
        assert response.status_code == 200, response.text
        self.text = response.text
        self.families = list(text_string_to_metric_families(self.text))
        self.samples = [sample for family in self.families for sample in family.samples]

    def has(self, name):
        return any(sample.name == f"storehand_{name}" for sample in self.samples)

    def __call__(self, name, **labels):
        """The sum of the series that have these labels."""
        named = (sample for sample in self.samples if sample.name == f"storehand_{name}")
        return sum(sample.value for sample in named if labels.items() <= sample.labels.items())

    def since(self, before):
        """Counts last as long as their process, so a test looks at what it has added."""
        return lambda name, **labels: self(name, **labels) - before(name, **labels)
